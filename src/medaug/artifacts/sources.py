"""The public files that artifacts download, by their paths under data_dir."""

from medaug.core.downloads import DOWNLOADS, Download

_MESH_URL = "https://raw.githubusercontent.com/ncbi-nlp/BioWordVec/0826267fdfdf87412baa3e1cac2225311434b0ab/data"
_MESH_CHECKSUMS = {
    "MeSH_dic.pkl.gz": "8c1e53b7fe1cf90f3b2b7c37bdf42df7ec303110d9bb058e1f94bbd61066db0d",
    "MeSH_graph.edgelist": "4b63a683cd0377d4aae7e89241024c4dc1b806f612288bcad066d3081dc51c2f",
}
MESH_FILES = tuple(f"mesh/{file_name}" for file_name in _MESH_CHECKSUMS)
BIOWORDVEC_FILE = "biowordvec/bio_embedding_intrinsic.bin"

for _file_name, _sha256 in _MESH_CHECKSUMS.items():
    DOWNLOADS.register(Download(f"mesh/{_file_name}", _MESH_URL, _file_name, _sha256), __name__)
# Its authors publish no checksum.
DOWNLOADS.register(Download(BIOWORDVEC_FILE, "https://ndownloader.figshare.com/files", "12551759", None), __name__)

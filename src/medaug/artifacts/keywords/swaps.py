"""Each training text, with its keyword replaced by each of that keyword's neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from medaug.artifacts.base import ARTIFACTS, Artifact, ArtifactContext, Workspace
from medaug.artifacts.generation_files import GenerationFile
from medaug.artifacts.keywords.neighbour_table import Neighbours
from medaug.artifacts.keywords.tables import Neighbour, read_neighbours
from medaug.artifacts.keywords.tfidf import WORD, Keywords
from medaug.core.files import write_json_lines
from medaug.core.records import Edit, Generation, Record
from medaug.text.edits import add_article_edit, apply_edits
from medaug.text.lexicon import match_case


def _swap_keyword(record: Record, neighbour: Neighbour) -> Generation:
    matches = [match for match in WORD.finditer(record.text) if match[0].lower() == neighbour.keyword]
    swaps = (Edit(*match.span(), match_case(match[0], neighbour.word)) for match in matches)
    text, _ = apply_edits(record.text, None, [edit for swap in swaps for edit in add_article_edit(record.text, swap)])
    is_abbreviation = not record.text.isupper() and any(not match[0][1:].islower() for match in matches)
    doubt = "an abbreviation changed" if is_abbreviation else neighbour.doubt or None
    return Generation(record.id, text, makes="paraphrase", doubt=doubt)


def swap_keywords(
    records: Sequence[Record], keywords: Mapping[str, str], neighbours: Iterable[Neighbour]
) -> list[Generation]:
    """Return a generation for each record and each neighbour of its keyword, nearest first."""
    by_keyword: dict[str | None, list[Neighbour]] = defaultdict(list)
    for neighbour in neighbours:
        by_keyword[neighbour.keyword].append(neighbour)
    return [_swap_keyword(record, neighbour) for record in records for neighbour in by_keyword[keywords.get(record.id)]]


@ARTIFACTS.register
class KeywordSwaps(GenerationFile):
    name = "swap_keywords"
    path_pattern = "generations/{dataset}/keyword/neighbours.jsonl"

    def list_dependencies(self, context: ArtifactContext) -> list[Artifact[Any]]:
        return [Keywords.from_context(context), Neighbours.from_context(context)]

    def write_file(self, workspace: Workspace) -> None:
        keywords = Keywords(dataset=self.dataset).read_file(workspace)
        neighbours = read_neighbours(Neighbours.locate_file(workspace, dataset=self.dataset))
        write_json_lines(self.resolve_path(workspace), swap_keywords(workspace.read_examples(), keywords, neighbours))

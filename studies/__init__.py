"""The bundled studies. The Snakefile imports them as `medaug.studies.NAME`."""

"""Makes the code under the workflow's studies/ importable by name, in a clone and in a wheel."""

from medaug.core.directories import WORKFLOW_DIRECTORY

__path__ = [str(WORKFLOW_DIRECTORY / "studies")]

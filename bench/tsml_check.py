"""Load every result in a folder with tsml-eval, which also checks each one. Install that apart, since it pins aeon."""

import sys
from pathlib import Path

from tsml_eval.evaluation.storage import load_classifier_results

results = [load_classifier_results(path) for path in Path(sys.argv[1]).glob("*/Predictions/*/testResample*.csv")]
print(f"tsml-eval loaded {len(results)} results")
sys.exit(not results)

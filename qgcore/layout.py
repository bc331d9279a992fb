"""Where a workspace keeps things. dvc.yaml names the same paths."""

from pathlib import Path

RAW = Path("data/raw")
DOMAINS = Path("data/domains")
INGESTED = Path("data/ingested")
FEATURES = Path("data/features")
VECTORS = Path("data/vectors")
MINED = Path("data/mined")
PREDICTIONS = Path("data/predictions")
MODELS = Path("models")
METRICS = Path("reports/metrics")
CURVES = Path("reports/curves")
REPORT = Path("reports/report")
CORPUS_REPORTS = Path("reports/corpora")
# Unknown to DVC, which would either delete a checkpoint or hand it to another config.
CHECKPOINTS = Path(".scratch/checkpoints")

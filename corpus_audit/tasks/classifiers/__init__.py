"""Pretrained judges and the probe. Their libraries load only when one is used."""

DOUBTS_FILE = "doubts.parquet"

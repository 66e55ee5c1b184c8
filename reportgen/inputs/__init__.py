"""Read files, frames and databases into Cases (start at ``load.py``), and TOML into Settings."""

"""One module for each output format. ``report/formats.py`` is where a format is registered."""

"""The decision memo's sections. Start at document.py."""

"""Sizing type and charts so that pages are full."""

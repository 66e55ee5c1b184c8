"""Statistical methods, which know nothing of any document."""

"""PowerPoint and Word files, and the native charts that both hold."""

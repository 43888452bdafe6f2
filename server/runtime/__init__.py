"""The running process: its log, its metrics and its memory."""

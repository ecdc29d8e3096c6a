"""Pictures, streamed video and audio."""

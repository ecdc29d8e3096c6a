"""Uploading a checkpoint and its card to a Hugging Face repository."""

import json
from dataclasses import dataclass
from pathlib import Path

import tyro
from huggingface_hub import CommitOperationAdd, HfApi

from motion_core.errors import blame
from motion_core.weights.checkpoint import Checkpoint, load_checkpoint

from .options import Input


@dataclass(frozen=True)
class Publish:
    """Upload a parser, MotionFormer or actor. Every loader then takes the repository's name."""

    checkpoint: Input
    repository: tyro.conf.Positional[str]
    """As owner/name. Log in first with: hf auth login"""
    card: Path | None = None
    """A Markdown model card. By default the .md beside the checkpoint, or else a short one from its config."""
    public: bool = False
    """An actor holds pictures of a person, so a new repository is private unless you ask."""

    def run(self) -> dict[str, str]:
        checkpoint = load_checkpoint(self.checkpoint)
        card = self.card or self.checkpoint.with_suffix(".md")
        with blame(card):
            text = (
                card.read_bytes() if self.card or card.exists() else _plain_card(checkpoint, self.repository).encode()
            )
        files: dict[str, bytes | Path] = {
            f"{checkpoint.kind}.safetensors": self.checkpoint,
            "config.json": json.dumps({"library_name": "motionformer"}).encode(),
            "README.md": text,
        }
        with blame(self.repository, Exception):  # the hub's errors share no base with ours
            hub = HfApi()
            hub.create_repo(self.repository, private=not self.public, exist_ok=True)
            operations = [CommitOperationAdd(name, content) for name, content in files.items()]
            commit = hub.create_commit(
                self.repository, operations, commit_message=f"Add the {checkpoint.kind} checkpoint"
            )
        return {"commit": commit.commit_url}


def _plain_card(checkpoint: Checkpoint, repository: str) -> str:
    return (
        f"---\nlibrary_name: motionformer\n---\n\n# {repository}\n\n"
        f"The `{checkpoint.kind}` checkpoint for the MotionFormer pack, loaded by this repository's name.\n\n"
        f"```json\n{json.dumps(checkpoint.config, indent=2)}\n```\n"
    )

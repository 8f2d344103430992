"""Hugging Face's Trainer."""

import random
from typing import Any

import torch
import transformers
from common import Clock, has


def collate(rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
    width = 128 if has("padding") else max(len(row["input_ids"]) for row in rows)
    ids = torch.tensor([row["input_ids"] + [0] * (width - len(row["input_ids"])) for row in rows])
    labels = torch.tensor([row["labels"] for row in rows])
    return {"input_ids": ids, "attention_mask": (ids != 0).long(), "labels": labels}


class Stop(transformers.TrainerCallback):  # type: ignore[misc]
    clock = Clock()

    def on_step_end(self, _arguments: Any, _state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop = self.clock.is_over()


def main() -> None:
    lengths = [random.randint(12, 24) for _ in range(4096)]
    rows = [{"input_ids": random.choices(range(1, 1000), k=n), "labels": n % 2} for n in lengths]
    config = transformers.BertConfig(
        vocab_size=1000,
        hidden_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=256,
    )
    arguments = transformers.TrainingArguments(
        "out",
        gradient_accumulation_steps=2,
        use_cpu=True,
        max_steps=10**6,
        save_strategy="no",
        report_to=[],
    )
    model = transformers.BertForSequenceClassification(config)
    transformers.Trainer(model, arguments, collate, rows, callbacks=[Stop()]).train()


if __name__ == "__main__":
    main()

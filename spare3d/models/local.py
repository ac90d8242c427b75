"""A Hugging Face vision-language model as a provider for Inspect, whose own takes no images."""

import base64
import io
from typing import Any

import anyio
import numpy as np
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from spare3d.answers.delimiters import restore_delimiters
from spare3d.errors import Spare3dError

PROVIDER = "transformers"


@modelapi(PROVIDER)
class Local(ModelAPI):
    def __init__(self, model_name: str, processor: dict[str, Any], **usual: Any) -> None:
        super().__init__(model_name, **usual)
        try:
            self.processor = AutoProcessor.from_pretrained(model_name, **processor)
            self.model = AutoModelForImageTextToText.from_pretrained(model_name, device_map="auto")
        except (OSError, ValueError, ImportError) as error:
            raise Spare3dError(
                f"cannot load {model_name} as a vision-language model:"
                f" {str(error).strip().splitlines()[0]}"
            ) from None

    def max_connections(self) -> int:
        return 1

    async def generate(
        self, input: list[ChatMessage], tools: Any, tool_choice: Any, config: GenerateConfig
    ) -> ModelOutput:
        return await anyio.to_thread.run_sync(self._reply, input, config)

    def _reply(self, messages: list[ChatMessage], config: GenerateConfig) -> ModelOutput:
        chat = [{"role": each.role, "content": list(map(_part, each.content))} for each in messages]
        given = self.processor.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        ).to(self.model.device, self.model.dtype)
        sampling = {"temperature": config.temperature} if config.temperature else {}
        asked = given["input_ids"].shape[1]
        tokens = self.model.generate(
            **given, max_new_tokens=config.max_tokens, do_sample=bool(sampling), **sampling
        )[0, asked:]
        eos_token_ids = np.ravel(self.model.generation_config.eos_token_id)
        has_ended = len(tokens) != config.max_tokens or int(tokens[-1]) in eos_token_ids
        reply = restore_delimiters(
            self.processor.decode(tokens, skip_special_tokens=True),
            self.processor.decode(tokens[:-1] if has_ended else tokens),
            self.processor.decode(given["input_ids"][0]),
        )
        output = ModelOutput.from_content(
            self.model_name, reply.strip(), "stop" if has_ended else "max_tokens"
        )
        output.usage = ModelUsage(
            input_tokens=asked, output_tokens=len(tokens), total_tokens=asked + len(tokens)
        )
        return output


def _part(content: Any) -> dict[str, Any]:
    if content.type == "text":
        return {"type": "text", "text": content.text}
    png = base64.b64decode(content.image.partition(",")[2])  # Inspect has made it a data URL
    return {"type": "image", "image": Image.open(io.BytesIO(png)).convert("RGB")}

"""The networks, each with inputs like those it was made for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
import transformers
from sklearn.datasets import load_sample_images
from torch import nn

from tools.cases import Array
from tools.models.network import Network
from tools.models.peer import Transformer
from tools.samples import normal

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PARAGRAPH = (
    "The ferry leaves the harbour at seven, before the market opens and while the fishing boats "
    "are still unloading. Most passengers are commuters who know each other by sight. They buy "
    "coffee, take the same seats as yesterday and watch the lighthouse slide past. In winter the "
    "crossing is often rough, and the captain keeps close to the islands, which adds twenty "
    "minutes. A bridge has been promised for thirty years, but the engineers disagree about the "
    "sea bed and the council disagrees about the cost. Until it is built, the school, the clinic "
    "and the bakery all set their hours by the timetable, and a storm gives everyone a holiday. "
    "Visitors find this charming; the people who live there mostly find it expensive."
)


class Field(nn.Module):
    """Returns one tensor of a Transformers result, because tracing takes only tensors."""

    def __init__(self, model: Any, name: str) -> None:
        super().__init__()
        self.model = model
        self.name = name

    def forward(self, x: Any) -> Any:
        return self.model(x)[self.name]


class SentenceEmbedding(nn.Module):
    """The normalized mean of the unmasked tokens, as the model's card prescribes."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: Any, mask: Any) -> Any:
        # Transformers would gather these zeros from a buffer, in many operations.
        tokens = self.encoder(ids, mask, token_type_ids=torch.zeros_like(ids)).last_hidden_state
        weights = mask.unsqueeze(-1).float()
        mean = (tokens * weights).sum(1) / weights.sum(1)
        # At a norm, ONNX Runtime's optimizer loses the shapes that some of its fusions need.
        return mean / (mean * mean).sum(1, keepdim=True).sqrt()


def perceptron() -> Network:
    module = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 4))
    inputs = [{"x": normal(1, 16)} for _ in range(2)]
    return Network("a 16-32-4 perceptron with random weights", module, inputs, "y")


def mobilenetv2() -> Network:
    module = torchvision.models.mobilenet_v2()
    # With the initial statistics the activations shrink to nothing, so measure real ones.
    for layer in module.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = None
            # Without an offset, the depth of random layers magnifies float16's rounding.
            nn.init.uniform_(layer.bias, 1, 2)
    with torch.no_grad():
        module.train()(torch.randn(8, 3, 224, 224))
    inputs = [{"image": normal(1, 3, 224, 224)} for _ in range(2)]
    return Network("torchvision's MobileNetV2 with random weights", module, inputs, "logits")


def resnet50() -> Network:
    return _image_classifier("microsoft/resnet-50")


def vit() -> Network:
    network = _image_classifier("google/vit-base-patch16-224")
    return replace(network, transformer=Transformer(network.module.model, "vit"))


def _image_classifier(name: str) -> Network:
    model = transformers.AutoModelForImageClassification.from_pretrained(name)
    prepare = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")
    inputs = [
        {"image": prepare(photo, return_tensors="np").pixel_values}
        for photo in load_sample_images().images
    ]
    return Network(name, Field(model, "logits"), inputs, "logits")


def minilm_tokenizer(path: Path) -> None:
    transformers.AutoTokenizer.from_pretrained(MINILM).backend_tokenizer.save(str(path))


def minilm() -> Network:
    name = MINILM
    encoder = transformers.AutoModel.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def tokens(text: str, length: int | None = None) -> dict[str, Array]:
        padding = "max_length" if length else False
        encoded = tokenizer([text], padding=padding, truncation=True, max_length=length)
        return {
            "ids": np.array(encoded.input_ids, np.int32),
            "mask": np.array(encoded.attention_mask, np.int32),
        }

    inputs = [
        tokens(PARAGRAPH, 128),
        tokens("Hello"),
        tokens("When does the first boat leave in the morning?"),
        tokens("This sentence is padded, so the mask matters.", 32),
        tokens(" ".join([PARAGRAPH] * 4), 512),
    ]
    transformer = Transformer(encoder, "bert")
    return Network(name, SentenceEmbedding(encoder), inputs, "embedding", 512, transformer)


def whisper_encoder() -> Network:
    name = "openai/whisper-tiny"
    encoder = transformers.WhisperModel.from_pretrained(name).encoder
    extract = transformers.AutoFeatureExtractor.from_pretrained(name)
    rate = extract.sampling_rate
    mel = extract(_hum(extract.n_samples, rate), sampling_rate=rate, return_tensors="np")
    module = Field(encoder, "last_hidden_state")
    inputs = [{"mel": mel.input_features}]
    transformer = Transformer(encoder, "bart")
    return Network(f"the encoder of {name}", module, inputs, "hidden", transformer=transformer)


def _hum(samples: int, rate: int) -> Array:
    """A voice-like sound: harmonics of a wandering pitch, pulsing at the pace of syllables."""
    seconds = np.arange(samples) / rate
    phase = 2 * np.pi * np.cumsum(150 + 40 * np.sin(2 * seconds)) / rate
    voice = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 20))
    return 0.1 * voice * np.sin(4 * np.pi * seconds) ** 2 + 0.005 * normal(samples)

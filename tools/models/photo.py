"""ResNet-50 as a classifier of images, with a 12-megapixel photograph in three kinds of JPEG."""

from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np
import torch
import torchvision
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_sample_image

from tools.cases import Case, Step
from tools.conversion import convert, trace
from tools.models import catalog
from tools.samples import normal

WIDTH, HEIGHT = 4032, 3024
SIDE = 224
KINDS: dict[str, dict[str, Any]] = {
    "plain": {},
    "restarts": {"restart_marker_rows": 1},
    "progressive": {"progressive": True},
}


def write(folder: Path) -> None:
    network = catalog.resnet50().module
    labels = list(network.model.config.id2label.values())
    normalize = torchvision.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    module = torch.nn.Sequential(normalize, network, torch.nn.Softmax(1)).eval()
    folder.mkdir(parents=True)
    photograph = _photograph()
    for kind, options in KINDS.items():
        photograph.save(folder / f"{kind}.jpg", quality=92, **options)
    with Image.open(folder / "plain.jpg") as decoded:
        small = decoded.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    pixels = torchvision.transforms.functional.to_tensor(small)[np.newaxis]
    with torch.no_grad():
        scores = module(pixels)[0].numpy()
    model = convert(
        trace(module, (pixels,)),
        ct.target.iOS18,
        inputs=[ct.ImageType("image", pixels.shape, scale=1 / 255)],
        outputs=[ct.TensorType("scores")],
        classifier_config=ct.ClassifierConfig(labels, "label"),
    )
    step = Step({"image": "plain.jpg"}, {"label": labels[scores.argmax()]})
    Case("Model: microsoft/resnet-50. Answers: Pillow and PyTorch", model, [step]).write(
        folder / "float32"
    )
    # A case may name only files in its own folder.
    (folder / "plain.jpg").copy_into(folder / "float32")


def _photograph() -> Any:
    """An enlargement lacks what fills a camera's file, so it gets real texture and some noise."""
    sample = load_sample_image("china.jpg")
    enlarged = Image.fromarray(sample).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    texture = sample - gaussian_filter(sample.astype(np.float32), (1.5, 1.5, 0))
    margins = ((0, HEIGHT - sample.shape[0]), (0, WIDTH - sample.shape[1]), (0, 0))
    detail = 0.5 * np.pad(texture, margins, "symmetric") + 3 * normal(HEIGHT, WIDTH, 3)
    return Image.fromarray(np.clip(np.asarray(enlarged) + detail, 0, 255).astype(np.uint8))

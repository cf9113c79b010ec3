"""tinygrad: inference in a small network of convolutions, attention and dense layers."""
from typing import Any

import numpy as np
import stages

SHAPES = {"first": (32, 3, 3, 3), "second": (64, 32, 3, 3), "qkv": (64, 192), "up": (64, 256), "down": (256, 64)}


def on_host(images: Any, weights: dict[str, Any]) -> Any:
    x = images
    for name in ["first", "second"]:
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))
        x = np.maximum(np.einsum("bcyxij,ocij->boyx", windows, weights[name], optimize=True), 0)
        x = x.reshape(*x.shape[:2], x.shape[2] // 2, 2, -1, 2).max(axis=(3, 5))
    x = x.reshape(*x.shape[:2], -1).transpose(0, 2, 1)
    q, k, v = np.split(x @ weights["qkv"], 3, axis=2)
    scores = np.exp(q @ k.transpose(0, 2, 1) / 8)
    x = x + scores / scores.sum(axis=2, keepdims=True) @ v
    x = (x - x.mean(axis=2, keepdims=True)) / np.sqrt(x.var(axis=2, keepdims=True) + 1e-5)
    return np.tanh(x @ weights["up"]) @ weights["down"]


def prepare(on_gpu: bool) -> None:
    normal = np.random.default_rng(1).standard_normal
    weights: dict[str, Any] = {name: normal(shape, np.float32) / 12 for name, shape in SHAPES.items()}
    images = normal((256 if on_gpu else 8, 3, 64, 64), np.float32)
    np.savez("network", images=images, expected=on_host(images.astype(float), weights), **weights)


def run(on_gpu: bool) -> None:
    from tinygrad import Tensor, TinyJit

    stored = np.load("network.npz")
    weights = {name: Tensor(stored[name]).realize() for name in SHAPES}

    def infer(x: Any) -> Any:
        for name in ["first", "second"]:
            x = x.conv2d(weights[name], padding=1).relu().max_pool2d()
        x = x.flatten(2).transpose(1, 2)
        q, k, v = (x @ weights["qkv"]).chunk(3, dim=2)
        x = (x + q.scaled_dot_product_attention(k, v)).layernorm()
        return ((x @ weights["up"]).tanh() @ weights["down"]).realize()

    step, images = TinyJit(infer), Tensor(stored["images"]).realize()
    for _ in range(300 if on_gpu else 20):
        result = step(images)
    error = np.abs(result.numpy() - stored["expected"]).max()
    stages.expect(error < 1e-3, f"the output is off by {error}")


stages.main(prepare, run)

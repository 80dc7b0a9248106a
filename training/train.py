"""Train the screenshot net on rendered pages and write it as ONNX."""

from __future__ import annotations

import argparse
import copy
import random
import time
from pathlib import Path

import numpy as np
import samples
import torch
from patches import Page
from torch import Tensor, nn
from torch.nn import functional

BATCH, REPLAYED, POOL = 32, 5, 2000


def layer(
    inputs: int, outputs: int, stride: int = 1, dilation: tuple[int, int] = (1, 1)
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.02), nn.ReLU(inplace=True))


class Net(nn.Module):
    """For each cell of 8 by 8 pixels: logits of overlap, legible and text, and log2 font size."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(layer(12, 32), layer(32, 48, 2))
        self.strokes = layer(48, 48)
        self.down = layer(48, 96, 2)
        self.letters = nn.Sequential(layer(96, 96), layer(96, 96))
        self.words = layer(96, 64, dilation=(1, 2))
        self.head = nn.Conv2d(160, 4, 1)
        with torch.no_grad():
            first = self.stem[0][0].weight
            first -= first.mean((1, 2, 3), keepdim=True)  # edges matter, the paper's shade does not
            self.head.weight *= 0.1
            self.head.bias.copy_(torch.tensor([-3, -1, -1, 4]))

    def forward(self, picture: Tensor) -> Tensor:
        """`picture` is bytes, as batch x height x width x RGB."""
        x = functional.pixel_unshuffle(picture.permute(0, 3, 1, 2).float() / 128 - 1, 2)
        x = self.stem(x.contiguous(memory_format=torch.channels_last) if self.training else x)
        x = self.down(x + self.strokes(x))
        x = x + self.letters(x)
        return self.head(torch.cat([x, self.words(x)], 1))


def losses(guess: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The batch's loss, and each patch's worst mistake about overlap."""
    truth, known = labels[:, :3].clamp(min=0), labels[:, :3] != samples.UNSURE
    errors = (
        functional.binary_cross_entropy_with_logits(guess[:, :3], truth, reduction="none") * known
    )
    overlap, hit = errors[:, 0].flatten(1), truth[:, 0].flatten(1)
    # One wrong cell flags a whole page, so a clean patch's worst false alarms weigh extra.
    alarms = overlap.topk(3).values.mean(1) * (labels[:, 0] == 0).flatten(1).all(1)
    # An overlap need only be found at its plainest cells, and one that hardly shows, not at all:
    # chasing those teaches the net to guess.
    plainest = (overlap + 1e4 * (1 - hit)).topk(3, largest=False).values.mean(1)
    misses = 2 * torch.log1p(plainest / 2) * (hit.sum(1) >= 3)
    cells = torch.where(hit > 0, 2 * torch.log1p(overlap / 2), overlap).mean()
    size = ((guess[:, 3] - labels[:, 3]).abs() * (labels[:, 2] == 1)).mean()
    total = 4 * cells + 1.5 * alarms.mean() + 0.6 * misses.mean()
    total += 0.3 * errors[:, 1:].mean() + 0.1 * size
    return total, torch.maximum(alarms, misses.clamp(max=1) / 4).detach()


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal. PyTorch's own takes no convolution kernels."""

    def __init__(self, kernels: list[nn.Parameter], lr: float) -> None:
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 0.08)
            step = kernel.grad.lerp(momentum, 0.92).flatten(1)
            step = (step / (step.norm() + 1e-9)).bfloat16()
            for _ in range(4):
                gram = step @ step.T
                step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
            kernel.mul_(1 - 0.03 * group["lr"]).sub_(step.view(kernel.shape), alpha=group["lr"])


def export(net: Net, file: Path) -> None:
    free = {"picture": {1: "height", 2: "width"}, "cells": {2: "rows", 3: "columns"}}
    example = torch.zeros(1, 64, 64, 3, dtype=torch.uint8)
    net = copy.deepcopy(net).to(memory_format=torch.contiguous_format).eval()
    torch.onnx.export(
        net,
        (example,),
        file,
        input_names=["picture"],
        output_names=["cells"],
        dynamic_axes=free,
        opset_version=17,
        dynamo=False,
    )
    torch.save(net.state_dict(), file.with_suffix(".pt"))


def train(net: Net, pages: list[Page], args: argparse.Namespace) -> None:
    rng = random.Random(args.seed)
    kernels = [p for name, p in net.named_parameters() if p.ndim == 4 and "head" not in name]
    others = [p for name, p in net.named_parameters() if p.ndim < 4 or "head" in name]
    optimizers = [Muon(kernels, args.rate), torch.optim.Adam(others, args.rate / 4, fused=True)]
    started = time.monotonic()
    hard: list[tuple[np.ndarray, np.ndarray]] = []  # patches that it got wrong, to be seen again
    history = []
    for step in range(1, args.steps + 1):
        batch = [hard.pop(rng.randrange(len(hard))) for _ in range(REPLAYED * (len(hard) > 200))]
        replayed = len(batch)
        batch += [samples.sample(rng, pages) for _ in range(BATCH - replayed)]
        pictures, labels = (torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            guess = net(pictures)
        loss, mistakes = losses(guess.float(), labels)
        loss.backward()
        done = max(step / args.steps, (time.monotonic() - started) / (60 * args.minutes))
        pace = max(0, min(step / 50, 1.005 - done))
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = pace * optimizer.defaults["lr"]
            optimizer.step()
            optimizer.zero_grad()
        # A patch that is wrong again and again may be unfair, so it does not stay for ever.
        mistakes[:replayed] *= torch.rand(replayed) < 0.6
        hard += [batch[index] for index in mistakes.topk(REPLAYED + (len(hard) < POOL)).indices]
        history.append(loss.item())
        if step % 250 == 0 or done >= 1:
            recent, seconds = np.mean(history[-250:]), time.process_time()
            print(f"step {step}: loss {recent:.4f}, {seconds:.0f} CPU seconds", flush=True)
            export(net, args.model)
        if done >= 1:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder that render.py filled")
    parser.add_argument("model", type=Path, help="the .onnx file to write; weights go beside it")
    parser.add_argument("--steps", type=int, default=20000)
    parser.add_argument("--minutes", type=float, default=1e9, help="end by then, in fewer steps")
    parser.add_argument("--rate", type=float, default=0.007)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="the .pt weights to go on from")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    net = Net()
    if args.start:
        net.load_state_dict(torch.load(args.start))
    pages = [Page(file.with_suffix(".npy")) for file in sorted(args.pages.glob("*.lines"))]
    train(net.to(memory_format=torch.channels_last), pages, args)


if __name__ == "__main__":
    main()

from functools import partial

import torch

from harness import Race, native, no_higher
from learn_inputs import use


def epoch(name, width, layers, batch_size):
    """Both sides return the mean loss during the epoch."""
    data, labels = map(torch.from_numpy, use(name))
    classes, labels = labels.unique(return_inverse=True)

    def train():
        sizes = [data.shape[1]] + [width] * layers
        hidden = [part for size in sizes[:-1] for part in (torch.nn.Linear(size, width), torch.nn.ReLU())]
        net = torch.nn.Sequential(*hidden, torch.nn.Linear(width, len(classes))).to(data.dtype)
        adam, total = torch.optim.Adam(net.parameters(), fused=True), 0
        for rows in torch.randperm(len(data)).split(batch_size):
            adam.zero_grad()
            loss = torch.nn.functional.cross_entropy(net(data[rows]), labels[rows])
            loss.backward()
            adam.step()
            total += loss.item() * len(rows)
        return total / len(data)

    return Race("PyTorch", partial(native, "learn_mlp", width, layers, batch_size), train, no_higher(0.03))


def races():
    yield "MLP 784-256-10, an epoch of 60k", partial(epoch, "Fashion-MNIST 60k", 256, 1, 128)
    yield "MLP 784-1024-1024-10, 10k, batch 256", partial(epoch, "Fashion-MNIST 10k", 1024, 2, 256)
    yield "MLP 64-100-100-2, 200k, double, batch 32", partial(epoch, "200k x 64", 100, 2, 32)

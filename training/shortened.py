"""The shortened network: frames in groups, some of the layers, and a head that parts the groups again."""
import torch
import torch.nn.functional as F
from torch import nn

import teacher
from soap import Soap

LAYERS = [0, 3, 4, 6, 7, 8, 10]
GROUP = 3
WIDTH, TAPS, DEPTH = 128, 5, 3
# The teacher's second choices show only at a higher temperature, and they teach much.
TEMPERATURE = 3
BATCH, CROP_GROUPS = 12, 43


def hear(front, narrowed, samples):
    """What the head is given: the last layer's output for each group of frames, and each frame."""
    convolved = teacher.convolve(front, samples, teacher.covariance(samples), teacher.int8_product)
    frames = teacher.embed(teacher.normalize(convolved[-1]))
    frames = frames[:, :frames.shape[1] // GROUP * GROUP]
    groups = frames.unflatten(1, (-1, GROUP)).mean(2)
    for index in LAYERS:
        groups = teacher.encoder_layer(groups, index, narrowed)
    return groups.half(), frames.half()


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.groups = nn.Linear(768, GROUP * WIDTH)
        self.frames = nn.Linear(768, WIDTH)
        self.convolutions = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, TAPS, padding=TAPS // 2) for _ in range(DEPTH))
        # The second half is for the higher temperature, and is not kept.
        self.output = nn.Linear(WIDTH, 64)

    def forward(self, groups, frames):
        x = self.groups(F.dropout(groups, 0.1, self.training)).unflatten(2, (GROUP, WIDTH)).flatten(1, 2)
        x = (x + self.frames(F.dropout(frames, 0.2, self.training))).mT
        for convolution in self.convolutions:
            x = x + F.gelu(convolution(F.dropout(x, 0.1, self.training)))
        return self.output(x.mT).split(32, -1)


def divergence(logits, targets):
    return F.kl_div(logits.log_softmax(-1), targets.log_softmax(-1), reduction='none', log_target=True).sum(-1).mean()


def fit(groups, frames, targets, steps, rate):
    """Returns the head's tensors, which take their inputs as the layers give them."""
    inputs = {'groups': groups, 'frames': frames}
    moments = {name: torch.std_mean(x[::8].float(), (0, 1)) for name, x in inputs.items()}
    standard = lambda name, x: (x.float() - moments[name][1]) / moments[name][0]
    head = Head()
    optimiser = Soap(list(head.parameters()))
    for step in range(steps):
        chosen = torch.randint(len(targets), (BATCH,))
        start = int(torch.randint(groups.shape[1] - CROP_GROUPS + 1, ()))
        end = start + CROP_GROUPS
        crop = slice(GROUP * start, GROUP * end)
        sharp, soft = head(standard('groups', groups[chosen, start:end]), standard('frames', frames[chosen, crop]))
        wanted = targets[chosen, crop]
        (divergence(sharp, wanted) + 2 * divergence(soft, wanted / TEMPERATURE)).backward()
        optimiser.step(rate * min((step + 1) / 20, 1 - step / steps))
    tensors = head.state_dict()
    for name, (deviation, mean) in moments.items():
        tensors[name + '.weight'] /= deviation
        tensors[name + '.bias'] -= tensors[name + '.weight'] @ mean
    return tensors | {name: tensors[name][:32] for name in ('output.weight', 'output.bias')}

"""facebook/wav2vec2-base-960h as plain functions. Channels come last."""
import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

MODEL, REVISION = 'facebook/wav2vec2-base-960h', '22aad52d435eb6dbaf354bdad9b0da84ce7d6156'
FILE = hf_hub_download(MODEL, 'model.safetensors', revision=REVISION)
WEIGHTS = load_file(FILE)
CONVOLUTION = 'wav2vec2.feature_extractor.conv_layers.{}.'
TAPS = [10, 3, 3, 3, 3, 2, 2]
LINEARS = [f'attention.{part}_proj' for part in ('q', 'k', 'v', 'out')]
LINEARS += [f'feed_forward.{part}_dense' for part in ('intermediate', 'output')]

# Each convolution as [outputs, taps * inputs], and then the gain and bias of the first one's norm.
FRONT = [WEIGHTS[CONVOLUTION.format(i) + 'conv.weight'].transpose(1, 2).flatten(1) for i in range(7)]
FRONT += [WEIGHTS[CONVOLUTION.format(0) + 'layer_norm.' + part] for part in ('weight', 'bias')]


def layer(name):
    return WEIGHTS[f'wav2vec2.{name}.weight'], WEIGHTS[f'wav2vec2.{name}.bias']


def norm(x, name):
    return F.layer_norm(x, x.shape[-1:], *layer(name))


def covariance(samples):
    """All that the first convolution's norm needs to know about a window."""
    rows = samples.unfold(-1, TAPS[0], 5).double()
    return (rows.mT @ rows / rows.shape[-2]).float()


def patches(x, taps):
    count = (x.shape[1] - taps) // 2 + 1
    return torch.cat([x[:, tap:tap + 2 * count - 1:2] for tap in range(taps)], -1)


def first_convolution(front, samples, covariances):
    filters, (gain, bias) = front[0], front[7:]
    variance = ((filters.double() @ covariances.double()) * filters).sum(-1).float()
    scaled = filters.T * (gain / (variance + 1e-5).sqrt())[:, None]
    return samples.unfold(-1, TAPS[0], 5) @ scaled + bias


def rounded(x, step):
    """Rounds as the int8 network does, and lets gradients pass."""
    with torch.no_grad():
        change = (x / step).round_().mul_(step).sub_(x)
    return x + change


def weight_steps(matrix):
    even, odd = matrix[:, 0::2], matrix[:, 1::2]
    return torch.stack([even, odd, even + odd]).abs().amax((0, 2))[:, None] / 127


def int8_product(x, matrix):
    """The steps are those of lib/model/network."""
    with torch.no_grad():
        row_steps = (x.amax(-1, True) / 223).clamp(min=0.171 / 32)
        steps = weight_steps(matrix)
    return F.linear(rounded(x, row_steps), rounded(matrix, steps))


def convolve(front, samples, covariances, product=F.linear):
    """Each convolution's output, after its activation."""
    outputs = [F.gelu(first_convolution(front, samples, covariances))]
    for matrix, taps in zip(front[1:7], TAPS[1:]):
        outputs.append(F.gelu(product(patches(outputs[-1], taps), matrix)))
    return outputs


def normalize(convolved):
    return F.layer_norm(convolved, convolved.shape[-1:])


def positional_kernel():
    gain, direction = (WEIGHTS[f'wav2vec2.encoder.pos_conv_embed.conv.weight_{part}'] for part in 'gv')
    return gain * direction / direction.norm(dim=(0, 1), keepdim=True)


POSITIONS = positional_kernel(), WEIGHTS['wav2vec2.encoder.pos_conv_embed.conv.bias']


def embed(features):
    """From normalised features to the first layer's input."""
    gain, bias = layer('feature_projection.layer_norm')
    x = F.linear(features * gain + bias, *layer('feature_projection.projection'))
    positions = F.conv1d(x.mT, *POSITIONS, padding=64, groups=16)[..., :-1].mT
    return norm(x + F.gelu(positions), 'encoder.layer_norm')


def encoder_layer(x, index, fitted={}, watch=lambda name, x: None):
    """`fitted` has weights and biases that replace the model's. `watch` sees each linear layer's input."""
    def linear(x, name):
        watch(name, x)
        return F.linear(x, *(fitted.get(name) or layer(name)))

    name = f'encoder.layers.{index}.'
    query, key, value, out, widen, narrow = (name + part for part in LINEARS)
    heads = [linear(x, part).unflatten(-1, (12, 64)).transpose(1, 2) for part in (query, key, value)]
    attended = F.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
    x = norm(x + linear(attended, out), name + 'layer_norm')
    return norm(x + linear(F.gelu(linear(x, widen)), narrow), name + 'final_layer_norm')


def log_probabilities(features):
    x = embed(features)
    for index in range(12):
        x = encoder_layer(x, index)
    return F.linear(x, WEIGHTS['lm_head.weight'], WEIGHTS['lm_head.bias']).log_softmax(-1)

"""PyTorch modules: Patience's own policies, and a small network over the planes. It needs the extra ``torch``."""

import base64
import itertools
import json
import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from patience_rl._engine import Engine
from patience_rl._features import Features
from patience_rl._games import read_spec

__all__ = ["CardNet", "Policy", "load_policy", "save_policy"]


class Policy(nn.Module):
    """The network that ``patience train`` trains. Make one with :func:`load_policy`.

    Attributes:
        features: the name of the inputs that it reads, for ``env.features(name)`` or ``evaluate(features=name)``.
    """

    def __init__(self, about: Mapping[str, Any]) -> None:
        super().__init__()
        self._about = {key: value for key, value in about.items() if key != "weights"}
        self.features: str = about["features"]
        self.embed = nn.EmbeddingBag(about["inputs"], about["hidden"][0], mode="sum", include_last_offset=True)
        self.embed_bias = nn.Parameter(torch.zeros(about["hidden"][0]))
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in itertools.pairwise([*about["hidden"], 2]))

    def forward(self, features: Features) -> tuple[Tensor, Tensor]:
        """Returns a score and a value for each legal action: the k-th is ``features.actions[k]`` of its game."""
        games, _, inputs, offsets, shared, starts = (
            torch.as_tensor(a, device=self.embed_bias.device) for a in features
        )
        x = self.embed(inputs, offsets) + (self.embed(shared, starts) + self.embed_bias)[games]
        for layer in self.layers:
            x = layer(x.relu())
        return x[:, 0], x[:, 1]

    def logits(self, features: Features, actions: int) -> Tensor:
        """Returns the scores as a row of that many actions for each game, with -inf for the illegal ones."""
        scores: Tensor = self(features)[0]
        places = tuple(torch.as_tensor(array, device=scores.device) for array in (features.games, features.actions))
        return scores.new_full((len(features.shared_offsets) - 1, actions), -torch.inf).index_put(places, scores)

    def _in_file_order(self) -> list[Tensor]:
        # A file has a row for each of a layer's inputs.
        dense = [[layer.get_parameter("weight").T, layer.get_parameter("bias")] for layer in self.layers]
        return [self.embed.weight, self.embed_bias, *itertools.chain(*dense)]


def load_policy(source: str | os.PathLike[str] = "policy", game: str = "klondike-draw3") -> Policy:
    """Loads a policy file, or a name such as "policy" or "policy:version=1" for the one that ships for ``game``."""
    with closing(Engine(game)) as engine:
        about = engine.ask("read_policy", name=os.fspath(source))
    policy = Policy(about)
    weights = torch.from_numpy(np.frombuffer(base64.b64decode(about["weights"]), np.float32).copy())
    tensors = policy._in_file_order()
    with torch.no_grad():
        for tensor, numbers in zip(tensors, torch.split(weights, [t.numel() for t in tensors]), strict=True):
            tensor.copy_(numbers.view(tensor.shape))
    return policy


def save_policy(policy: Policy, path: str | os.PathLike[str]) -> None:
    """Writes a file that ``--agent`` plays and ``--init`` trains on, in place of any at that path."""
    if not isinstance(policy, Policy):
        raise TypeError(
            f"got a {type(policy).__name__}, want a Policy from load_policy; patience_rl.serve plays others"
        )
    weights = torch.cat([tensor.detach().flatten() for tensor in policy._in_file_order()]).float().cpu().numpy()
    # The weights may have changed, so the old record of their training is only where they came from.
    training = f'{{"algorithm": "pytorch", "continues": {policy._about["training"] or json.dumps(None)}}}'
    about = {**policy._about, "training": training, "weights": base64.b64encode(weights.tobytes()).decode()}
    with closing(Engine("metro")) as engine:
        engine.request("write_policy", policy=about, path=os.fspath(path))


class CardNet(nn.Module):
    """A small network over the planes of Klondike or Metro Solo.

    Each card has ``width`` numbers, and every layer mixes them with those of the cards that the rules tie it to. All
    cards share their weights, so what is learnt about one holds for the rest.

    Args:
        game: a game's name or id, or an environment. The observations must be those of ``observation="planes"``.
    """

    relations: Tensor
    traits: Tensor

    def __init__(self, game: Any, width: int = 24, layers: int = 2) -> None:
        super().__init__()
        name = game if isinstance(game, str) else game.unwrapped.game_spec["game"]
        spec = read_spec(name if "observation=" in name else f"{name}{',' if ':' in name else ':'}observation=planes")
        if len(spec["observation_shape"]) != 2:
            raise ValueError(f"CardNet reads planes, but {spec['name']} has cells; give it observation=planes")
        self._shape, self._actions = tuple(spec["observation_shape"]), spec["actions"]
        planes, cards = self._shape
        # In Metro Solo, these planes say which card each action covers.
        self._tops = next(
            (
                slice(f["offset"] // cards, (f["offset"] + f["length"]) // cards)
                for f in spec["fields"]
                if f["name"] == "top"
            ),
            None,
        )
        relations, traits = _klondike_ties() if self._tops is None else _metro_ties(spec["game"])
        self.register_buffer("relations", relations.float().flatten(0, 1), persistent=False)
        self.register_buffer("traits", traits.float(), persistent=False)
        self.embed, self.embed_traits = nn.Linear(planes, width), nn.Linear(traits.shape[1], width, bias=False)
        self.mix = nn.ModuleList(nn.Linear(relations.shape[1] * width, width) for _ in range(layers))
        self.mix_table = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.card_logits = nn.Linear(width, 2 if self._tops is None else 1)
        self.other_logits = nn.Linear(width, self._actions - (8 * cards if self._tops is None else 4))
        self.value = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, observations: Any, masks: Any = None) -> tuple[Tensor, Tensor]:
        """Returns a logit for each row and action, and a value for each row. Given masks, illegal logits are -1e9."""
        planes = torch.as_tensor(observations, device=self.traits.device).float()
        if planes.shape[-2:] != self._shape:
            raise ValueError(
                f'got observations of shape {tuple(planes.shape)}, want rows of {self._shape}: observation="planes"'
            )
        planes = planes.reshape(-1, *self._shape)
        x = (self.embed(planes.transpose(1, 2)) + self.embed_traits(self.traits)).relu()  # rows, cards, width
        for mix, mix_table in zip(self.mix, self.mix_table, strict=True):
            related = torch.bmm(self.relations.expand(len(x), -1, -1), x).view(*x.shape[:2], -1)
            x = x + (mix(related) + mix_table(x.mean(1))[:, None]).relu()
        if self._tops is None:
            # One logit serves for all seven piles, and one for the foundation.
            to_pile, to_foundation = self.card_logits(x).split(1, dim=2)
            moves = torch.cat([to_pile.expand(-1, -1, 7), to_foundation], dim=2).flatten(1)
        else:
            moves = self.card_logits(planes[:, self._tops] @ x)[..., 0]
        table = x.mean(1)
        logits = torch.cat([moves, self.other_logits(table)], dim=1)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=logits.device).view(logits.shape) == 0, -1e9)
        return logits, self.value(table)[:, 0]


def _klondike_ties() -> tuple[Tensor, Tensor]:
    """Returns, by card, relation and other card, whether the two are so related; and each card's rank."""
    rank, suit = torch.arange(52) // 4, torch.arange(52) % 4
    red = (suit == 1) | (suit == 2)
    rise, same_suit, same_colour = rank - rank[:, None], suit == suit[:, None], red == red[:, None]
    relations = [same_suit & (rise == step) for step in (0, 1, -1)]
    relations += [~same_colour & (rise == step) for step in (1, -1)]
    relations.append(same_colour & ~same_suit & (rise == 0))
    return torch.stack(relations, dim=1), nn.functional.one_hot(rank)


def _metro_ties(game: str) -> tuple[Tensor, Tensor]:
    """Returns each card's ties to itself and to those that share a line with it; and its lines."""
    with closing(Engine(game)) as engine:
        look = engine.ask("look")
    lines = torch.tensor([[i in face["lines"] for i in range(len(look["lines"]))] for face in look["faces"]]).float()
    itself = torch.eye(len(lines))
    matches = (lines @ lines.T > 0) * (1 - itself)
    # A card has up to 40 matches, so their sum is scaled down.
    return torch.stack([itself, matches / 4], dim=1), lines

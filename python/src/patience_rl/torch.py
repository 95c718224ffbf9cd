"""PyTorch modules: Patience's own policies, and a small network over the planes. It needs the extra ``torch``."""

import base64
import itertools
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from patience_rl._engine import Engine
from patience_rl._features import Features
from patience_rl._games import read_spec
from patience_rl._program import path_text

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
        """Returns the scores as a row of that many actions for each game, with -inf for the illegal ones.

        A game that has ended gets zeros, as its mask allows every action.
        """
        scores: Tensor = self(features)[0]
        places = tuple(torch.as_tensor(array, device=scores.device) for array in (features.games, features.actions))
        logits = scores.new_zeros((len(features.shared_offsets) - 1, actions))
        logits[places[0]] = -torch.inf
        return logits.index_put(places, scores)

    def _in_file_order(self) -> list[Tensor]:
        # A file has a row for each of a layer's inputs.
        dense = [[layer.get_parameter("weight").T, layer.get_parameter("bias")] for layer in self.layers]
        return [self.embed.weight, self.embed_bias, *itertools.chain(*dense)]


def load_policy(source: str | os.PathLike[str] = "policy", game: str = "klondike-draw3") -> Policy:
    """Loads a policy file, or a name such as "policy" or "policy:version=1" for the one that ships for ``game``."""
    about = Engine(game).ask("read_policy", name=path_text(source))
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
    Engine("metro").request("write_policy", policy=about, path=path_text(path))


class CardNet(nn.Module):
    """A small network over the planes of Klondike or Metro Solo.

    Each card has ``width`` numbers, and every layer mixes them with those of the cards that the rules tie it to. All
    cards share their weights, so what is learnt about one holds for the rest.

    Args:
        game: a game's name or id, or an environment. The observations must be those of ``observation="planes"``.
    """

    def __init__(self, game: Any, width: int = 24, layers: int = 2) -> None:
        super().__init__()
        name = game if isinstance(game, str) else game.unwrapped.game_spec["game"]
        spec = read_spec(name if "observation=" in name else f"{name}{',' if ':' in name else ':'}observation=planes")
        if len(spec["observation_shape"]) != 2:
            raise ValueError(f"CardNet reads planes, but {spec['name']} has none; give it observation=planes")
        self._shape = tuple(spec["observation_shape"])
        family = spec["game"].partition(":")[0]
        if family not in ("klondike-v1", "metro-v1"):
            raise ValueError(f"CardNet knows the cards of Klondike and Metro Solo, but not those of {spec['name']}")
        cards = self.cards = (_MetroCards if family == "metro-v1" else _KlondikeCards)(spec, width)
        self.embed = nn.Linear(self._shape[0], width)
        nn.init.normal_(self.embed.weight, std=cards.first_weights)
        self.embed_traits = nn.Linear(cards.traits.shape[1], width, bias=False)
        self.mix = nn.ModuleList(nn.Linear(cards.relations * width, width) for _ in range(layers))
        self.mix_table = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.other_logits = nn.Linear(width, spec["actions"] - cards.moves)
        self.value = nn.Sequential(nn.Linear(width + self._shape[0], 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, observations: Any, masks: Any = None) -> tuple[Tensor, Tensor]:
        """Returns a logit for each row and action, and a value for each row. Given masks, illegal logits are -1e9."""
        planes = torch.as_tensor(observations, device=self.cards.traits.device)
        if planes.shape[-2:] != self._shape:
            raise ValueError(f"got observations of shape {tuple(planes.shape)}, want planes: rows of {self._shape}")
        by_card = planes.reshape(-1, *self._shape).transpose(1, 2).contiguous().float()
        x = (self.embed(by_card) + self.embed_traits(self.cards.traits)).relu()  # rows, cards, width
        for mix, mix_table in zip(self.mix, self.mix_table, strict=True):
            x = x + (mix(self.cards.related(x)) + mix_table(x.mean(1))[:, None]).relu()
        table = x.mean(1)
        logits = torch.cat([self.cards.move_logits(x, by_card), self.other_logits(table)], dim=1)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=logits.device).view(logits.shape) == 0, -1e9)
        # How many cards are in each plane says much of a position's worth, before anything else has been learnt.
        counts = by_card.sum(1) / 16
        return logits, self.value(torch.cat([table, counts], dim=1))[:, 0]


class _KlondikeCards(nn.Module):
    """A card is known by its rank, and tied to those that it can lie on or under, and to its like in colour."""

    relations, moves = 6, 52 * 8
    # Only a few of a card's planes are 1, so the usual weights would be too small to tell cards apart.
    first_weights = 0.5
    traits: Tensor

    def __init__(self, spec: Mapping[str, Any], width: int) -> None:
        super().__init__()
        self.register_buffer("traits", torch.eye(13).repeat_interleave(4, dim=0), persistent=False)
        self.logits = nn.Linear(width, 2)

    def related(self, x: Tensor) -> Tensor:
        # By rank and suit, with an empty rank at each end. The suits are black, red, red, black.
        grid = nn.functional.pad(x.view(x.shape[0], 13, 4, -1), (0, 0, 0, 0, 1, 1))
        twin = grid.flip(2)
        other_colour = (grid + twin).roll(2, dims=2)
        ties = [grid[:, 1:-1], twin[:, 1:-1], grid[:, 2:], grid[:, :-2], other_colour[:, 2:], other_colour[:, :-2]]
        return torch.cat(ties, dim=3).flatten(1, 2)

    def move_logits(self, x: Tensor, by_card: Tensor) -> Tensor:
        # One logit serves for all seven piles, and one for the foundation.
        to_pile, to_foundation = self.logits(x).split(1, dim=2)
        return torch.cat([to_pile.expand(-1, -1, 7), to_foundation], dim=2).flatten(1)


class _MetroCards(nn.Module):
    """A card is known by its lines, and tied to those that share one with it."""

    relations, moves = 2, 4
    first_weights = 0.1
    traits: Tensor
    matches: Tensor

    def __init__(self, spec: Mapping[str, Any], width: int) -> None:
        super().__init__()
        look = Engine(spec["game"]).ask("look")
        lines = torch.tensor([[float(i in face["lines"]) for i in range(len(look["lines"]))] for face in look["faces"]])
        matches = (lines @ lines.T > 0).float().fill_diagonal_(0)
        self.register_buffer("traits", lines, persistent=False)
        self.register_buffer("matches", matches, persistent=False)
        first_plane = {field["name"]: field["offset"] // len(lines) for field in spec["fields"]}
        self._shown = [*range(first_plane["top"], first_plane["top"] + self.moves), first_plane["to_play"]]
        self.logits = nn.Linear(width + 2 * spec["observation_shape"][0], 1)

    def related(self, x: Tensor) -> Tensor:
        # A card has up to 40 matches, so their sum is scaled down.
        return torch.cat([x, self.matches @ x / 4], dim=2)

    def move_logits(self, x: Tensor, by_card: Tensor) -> Tensor:
        # A move is judged by the card that it covers, by its matches, and by those that no other shown card has.
        shown = by_card[:, :, self._shown].transpose(1, 2)
        matched = shown @ self.matches
        matched_alone = matched * (matched.sum(1, keepdim=True) == 1)
        logits: Tensor = self.logits(torch.cat([shown @ x, matched @ by_card / 4, matched_alone @ by_card / 4], dim=2))
        return logits[:, : self.moves, 0]

"""Fits a request's images to what its provider takes. An image that is refused all the same costs only itself."""

import base64
import hashlib
import io
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from PIL import Image as Pillow
from PIL import ImageOps

from playground.domain.messages import Image, Message
from playground.domain.steps import StepRequest
from playground.engine.providers.addresses import Address
from playground.engine.providers.catalog import takes_images


@dataclass(frozen=True)
class Limits:
    side: int = 2000
    """Anthropic's limit in a request of over 20 images. It holds for fewer too, so that a cached prefix stays."""
    size: int = 3_750_000
    """In bytes: 5 MB as Base64."""
    count: int = 100


LIMITS = {
    "openai": Limits(side=2048, count=500),
    "google": Limits(side=3072, count=3000),
    "groq": Limits(size=2_800_000, count=5),
    "fireworks": Limits(count=30),
}
MOST_PIXELS = 120_000_000
"""Decoding takes four bytes of memory for each."""
MOST_SUSPECTS = 6
KEPT_SCALED = 100
LEFT_OUT = "image_left_out:"
_MOST_IMAGES = "most_images:"
_ABOUT_IMAGES = re.compile(r"image|\bvision|multi-?modal", re.I)
_TOO_MANY = re.compile(r"(too many|number of) images|(at most|up to|maximum of|more than) \d+ image", re.I)
_COUNT = re.compile(r"(?:at most|up to|more than|max(?:imum)?(?: allowed)?(?: of| is|:)) ([1-9]\d{0,3})\b", re.I)
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError)

Pillow.MAX_IMAGE_PIXELS = None  # Pillow would only warn at first; `_scaled` refuses at MOST_PIXELS.
_Fitted = tuple[Image | None, str]
"""What is sent, and a note on it for the model."""
_scaled_images: dict[tuple[str, Limits], _Fitted] = {}
_cache_lock = threading.Lock()


def with_fitted_images(address: Address, request: StepRequest) -> StepRequest:
    """This decodes images, so call it off the event loop."""
    limits = LIMITS.get(address.provider.name, Limits())
    told = [int(name.removeprefix(_MOST_IMAGES)) for name in request.fallbacks if name.startswith(_MOST_IMAGES)]
    surplus = _surplus(len(images_in(request.messages)), min([limits.count, *told]))
    is_blind = not takes_images(f"{address.provider.name}:{address.name}")
    messages: list[Message] = []
    for message in request.messages:
        if message.role != "assistant" and message.images:
            fitted = []
            for image in message.images:
                if is_blind or (mark := _mark(image)) in request.fallbacks:
                    fitted.append(_left_out("this model can’t read it"))
                elif surplus > 0:
                    fitted.append(_left_out("this model takes only the latest images"))
                else:
                    fitted.append(_fitted(image, mark, limits))
                surplus -= 1
            text = "\n\n".join(filter(None, [message.text, *(note for _, note in fitted)]))
            message = message.model_copy(update={"text": text, "images": tuple(i for i, _ in fitted if i)})
        messages.append(message)
    return replace(request, messages=messages)


def fallbacks_for_images(refusal: str, request: StepRequest) -> Iterator[frozenset[str]]:
    """Refusals seldom say which image they mean: try without the damaged, each recent one, the new, and all."""
    if not is_about_images(refusal):
        return
    if _TOO_MANY.search(refusal):
        told, count = _COUNT.search(refusal), len(images_in(request.messages))
        halves = (count >> times for times in range(1, count.bit_length()))
        yield from (frozenset({f"{_MOST_IMAGES}{most}"}) for most in ([told[1]] if told else halves))
    answered = max((at for at, message in enumerate(request.messages) if message.role == "assistant"), default=0)
    sent = {mark: image for image in images_in(request.messages) if (mark := _mark(image)) not in request.fallbacks}
    damaged = [mark for mark, image in sent.items() if _is_damaged(image)]
    new = sent.keys() & map(_mark, images_in(request.messages[answered:]))
    alone = [[mark] for mark in [*sent][::-1][:MOST_SUSPECTS]]
    yield from filter(None, dict.fromkeys(map(frozenset, [damaged, *alone, new, sent])))


def is_about_images(refusal: str) -> bool:
    return bool(_ABOUT_IMAGES.search(refusal))


def images_in(messages: Sequence[Message]) -> list[Image]:
    return [image for message in messages if message.role != "assistant" for image in message.images]


def _surplus(count: int, most: int) -> int:
    """How many of the oldest to leave out. They go several at once, since each change misses the prompt cache."""
    batch = max(1, most // 4)
    return -(-max(0, count - most) // batch) * batch


def _mark(image: Image) -> str:
    return LEFT_OUT + hashlib.sha256(image.data.encode()).hexdigest()[:24]


def _left_out(reason: str) -> _Fitted:
    return None, f"[An image was left out here, because {reason}.]"


def _fitted(image: Image, mark: str, limits: Limits) -> _Fitted:
    with _cache_lock:
        fitted = _scaled_images.pop((mark, limits), None)
    try:
        fitted = fitted or _scaled(image, limits)
    except _UNREADABLE:
        return image, ""  # The provider's decoder may be more forgiving, and has the last word.
    if fitted[0] is not image:
        with _cache_lock:
            _scaled_images[mark, limits] = fitted
            for old in list(_scaled_images)[:-KEPT_SCALED]:
                del _scaled_images[old]
    return fitted


def _opened(data: bytes) -> Pillow.Image:
    """Only its header is read so far."""
    return Pillow.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP"))


def _is_damaged(image: Image) -> bool:
    try:
        picture = _opened(base64.b64decode(image.data))
        if picture.width * picture.height <= MOST_PIXELS:
            picture.load()
    except _UNREADABLE:
        return True
    return False


def _scaled(image: Image, limits: Limits) -> _Fitted:
    """As PNG or JPEG, the two formats that every provider reads."""
    data = base64.b64decode(image.data)
    picture = _opened(data)
    kind, (width, height) = picture.format, picture.size
    is_portable = kind in ("PNG", "JPEG") and image.media_type == f"image/{kind.lower()}"
    if is_portable and max(width, height) <= limits.side and len(data) <= limits.size:
        return image, ""
    if width * height > MOST_PIXELS:
        return _left_out(f"at {width} by {height} pixels it is too large")
    ImageOps.exif_transpose(picture, in_place=True)
    width, height = picture.size
    if picture.mode == "I;16":
        picture = picture.point(lambda level: level / 256)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    picture = picture if picture.mode == mode else picture.convert(mode)
    picture.thumbnail((limits.side, limits.side), Pillow.Resampling.LANCZOS)
    kind = "PNG" if kind in ("PNG", "GIF", "WEBP") else "JPEG"
    while len(data := _encoded(picture, kind)) > limits.size:
        if kind == "JPEG":
            picture.thumbnail((max(picture.size) * 3 // 4,) * 2, Pillow.Resampling.LANCZOS)
        kind = "JPEG"
    note = f"[An image of {width} by {height} pixels is shown at {picture.width} by {picture.height}.]"
    sent = Image(media_type=f"image/{kind.lower()}", data=base64.b64encode(data).decode())
    return sent, "" if picture.size == (width, height) else note


def _encoded(picture: Pillow.Image, kind: str) -> bytes:
    if kind == "JPEG" and picture.mode == "RGBA":
        picture = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture).convert("RGB")
    file = io.BytesIO()
    picture.save(file, kind, quality=85)
    return file.getvalue()

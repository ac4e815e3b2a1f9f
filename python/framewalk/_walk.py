"""An exported page as the output of a cell."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

# The frame is sandboxed, so the notebook cannot measure it. The page reports its height through a port instead.
# It grows and does not shrink, or the notebook would scroll under the pointer between two steps.
_INSIDE = """<style>
body { font-size: 0.95rem; }
main { margin: 0; padding: 0.5rem 1rem; }
h1 { margin: 0.3rem 0; font-size: 1.1rem; }
.tour { margin: 0; }
footer { display: none; }
</style>
<script>
addEventListener("message", ({ source, ports: [port] }) => {
  if (source !== parent || !port) return;
  let width, height;
  new ResizeObserver(() => {
    if (width !== innerWidth) [width, height] = [innerWidth, 0];
    height = Math.max(height, Math.ceil(document.body.getBoundingClientRect().height));
    if (height) port.postMessage(height);
  }).observe(document.body);
});
</script>
"""
_ON_LOAD = (
    "const channel = new MessageChannel();"
    "channel.port1.onmessage = (event) => { this.style.height = Number(event.data) + 'px'; };"
    "this.contentWindow.postMessage('height', '*', [channel.port2]);"
)
# A taller page scrolls inside the frame, where its buttons stay in sight.
_STYLE = "display:block;width:100%;height:600px;max-height:900px;border:0"
# Jupyter drops the frame from a notebook that it does not trust, and keeps this text.
_UNTRUSTED = "To see this walk, trust the notebook or run the cell again."


@dataclass(frozen=True, repr=False)
class Walk:
    """A walk that shows itself in a notebook."""

    html: str
    """The whole page, as `framewalk export` writes it."""
    notes: tuple[str, ...]
    """The columns that each table has got, and whatever was assumed on the way."""

    def __repr__(self) -> str:
        return "\n".join(["<framewalk.Walk: a notebook shows it, and .html is its page>", *self.notes])

    def _repr_html_(self) -> str:
        start, end_tag, rest = self.html.rpartition("</body>")
        page = escape(start + _INSIDE + end_tag + rest)
        frame = (
            f'<iframe title="framewalk" sandbox="allow-scripts" style="{_STYLE}" onload="{escape(_ON_LOAD)}" '
            f'srcdoc="{page}">{_UNTRUSTED}</iframe>'
        )
        notes = escape("\n".join(self.notes))
        below = f'<pre style="white-space:pre-wrap;font-size:0.85em">{notes}</pre>' if notes else ""
        return f'<div class="framewalk" style="width:100%">{frame}{below}</div>'

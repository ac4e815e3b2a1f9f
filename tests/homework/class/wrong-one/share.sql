SELECT item, sold / max(sold) OVER () FROM stock

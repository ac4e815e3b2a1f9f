SELECT item, 1.0 * sold / sum(sold) OVER () FROM stock

"""Steps through exported pages, pictures and a site in Chromium.

Usage: python scripts/check_page.py target/debug/framewalk
It needs `chromium` on the PATH, and `pip install playwright`.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

MARKUP = ["<b>bold</b>", "</script><script>window.ran=1</script>", "<img src=x onerror=ran=1>&amp;"]
NAME = "<u>name</u>"
QUERY = f"""SELECT *, sum(amount) OVER (ORDER BY day) AS total -- </code><!--
FROM VALUES ('{MARKUP[0]}', 1, 10), ('{MARKUP[1]}', 1, 20), ('{MARKUP[2]}', 2, 40) AS t(`{NAME}`, day, amount)"""
LESSONS = Path(__file__).resolve().parents[1] / "lessons"
# How many lessons join the lecture's demos and homework in the site.
SAMPLE = 4
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def opened(browser: Browser, path: Path, faults: list[str], script: bool = True, width: int = 1100) -> Page:
    """Adds each script error, and each request for anything but a page, to `faults`."""
    page = browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=script, offline=True)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: faults.append(request.url) if request.resource_type != "document" else None)
    page.goto(path.as_uri())
    return page


def check_stepping(page: Page) -> None:
    slide = page.locator(".slide:visible")
    expect(slide).to_have_count(1)
    for text in MARKUP:
        expect(slide.get_by_role("cell", name=text, exact=True)).to_be_visible()
    expect(slide.get_by_role("columnheader", name=NAME, exact=True)).to_be_visible()
    expect(page.locator(".query:visible code")).to_have_text(QUERY)

    page.keyboard.press("ArrowLeft")
    expect(page.locator(".count")).to_have_text("Step 1 of 7")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    # The first two rows tie, so both are in the frame of each.
    for frame, total in [(2, "30"), (2, "30"), (3, "70")]:
        expect(slide.locator("tr.framed")).to_have_count(frame)
        expect(slide.locator(".current")).to_have_text(total)
        expect(page.get_by_role("status")).to_contain_text(f"= {total}")
        page.get_by_role("button", name="Next").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".count")).to_have_text("Step 7 of 7")
    page.get_by_role("button", name="Back").click()
    expect(slide.locator(".current")).to_have_text("70")
    page.get_by_role("button", name="3 Order").click()
    expect(page.locator(".query:visible code mark")).to_have_text("ORDER BY day")
    page.get_by_role("button", name="Play").click()
    expect(slide.locator(".current")).to_have_text("30", timeout=30_000)
    assert page.evaluate("window.ran") is None

    page.emulate_media(media="print")
    expect(slide).to_have_count(7)


def check_why(page: Page) -> None:
    page.get_by_role("button", name="5 Result").click()
    page.locator(".slide:visible td[data-why]", has_text="70").click()
    tree = page.locator(".tree")
    expect(tree).to_contain_text("10 + 20 + 40 = 70")
    tree.get_by_role("button").first.click()
    expect(page.locator(".slide:visible tr.framed")).to_have_count(3)
    expect(page.locator(".slide:visible tr.lit")).not_to_have_count(0)


def check_demo(page: Page) -> None:
    answer = page.get_by_text("Payments 3 and 4 are counted already")
    expect(answer).to_be_hidden()
    expect(page.get_by_text("See why")).to_be_hidden()
    page.get_by_role("button", name="Check").click()
    expect(answer).to_be_hidden()
    for typed, verdict in [("30", "Not that"), ("100.0", "Right")]:
        page.get_by_label("Your prediction").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".guess")).to_contain_text(verdict)
    expect(answer).to_be_visible()
    page.get_by_text("See why").click()
    expect(page.locator(".slide:visible .current")).to_have_text("100")


def check_site(browser: Browser, site: Path, faults: list[str]) -> None:
    page = opened(browser, site / "index.html", faults, width=1400)
    page.get_by_role("link", name="The running total that jumps ahead").click()
    check_demo(page)
    query, rows = (page.locator(part).bounding_box() for part in [".query:visible", ".slide:visible"])
    assert query and rows and query["x"] + query["width"] <= rows["x"], "the query is not beside the picture"
    page.get_by_role("link", name="PySpark").click()
    expect(page.locator("pre").first).to_contain_text("Window.orderBy")
    page.set_viewport_size({"width": 320, "height": 640})
    check_demo(page)
    page.locator(".slide:visible").scroll_into_view_if_needed()
    expect(page.locator(".slide:visible .current")).to_be_in_viewport(ratio=1)

    # Every page, with its walks played to the end and each of its links followed.
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, f"{path} is wider than a phone"
        ends: list[str] = page.evaluate(
            """() => [...document.querySelectorAll(".tour.live")].map((tour) => {
                for (const _ of tour.querySelectorAll(".slide")) tour.querySelector(".next").click();
                return tour.querySelector(".next").getAttribute("aria-disabled");
            })"""
        )
        assert set(ends) <= {"true"}, path
        for address in page.evaluate("[...document.links].map((link) => link.getAttribute('href'))"):
            assert (path.parent / address).is_file(), f"{path} links to {address}"


def check_picture(page: Page) -> None:
    """Seeks through the animation: one slide shows at a time, and each has its turn."""
    expect(page.locator("parsererror, script, img, b")).to_have_count(0)
    assert set(MARKUP) <= set(page.locator("text").all_text_contents())
    seen: list[list[int]] = page.evaluate(
        """() => [...Array(100).keys()].map((tick) => {
            for (const one of document.getAnimations())
                one.currentTime = (one.effect.getTiming().duration * (tick + 0.5)) / 100;
            const slides = [...document.querySelectorAll("g[class^=slide]")];
            return slides.flatMap((slide, at) => (getComputedStyle(slide).opacity === "1" ? [at] : []));
        })"""
    )
    assert all(len(slides) == 1 for slides in seen), seen
    assert list(dict.fromkeys(slides[0] for slides in seen)) == list(range(7)), seen


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) != 2 or chromium is None:
        sys.exit(__doc__)
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        walk, picture, demo = (Path(folder, name) for name in ["walk.html", "walk.svg", "demo.html"])
        for path, source in [(walk, ["-e", QUERY]), (picture, ["-e", QUERY]), (demo, ["--demo", "default-frame"])]:
            subprocess.run([sys.argv[1], "export", *source, "--output", path], check=True)
        pack, site = Path(folder, "pack"), Path(folder, "site")
        subprocess.run([sys.argv[1], "new", pack, "--lecture"], check=True, capture_output=True)
        shutil.copytree(LESSONS / "course", pack / "course", ignore=lambda _, names: sorted(names)[SAMPLE:])
        subprocess.run([sys.argv[1], "site", pack, "--output", site], check=True)
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        check_stepping(opened(browser, walk, faults))
        check_why(opened(browser, walk, faults))
        check_demo(opened(browser, demo, faults))
        check_site(browser, site, faults)
        check_picture(opened(browser, picture, faults))
        expect(opened(browser, walk, faults, script=False).locator(".slide:visible")).to_have_count(7)
        for path in [walk, demo]:
            phone = opened(browser, path, faults, width=360)
            assert phone.evaluate("document.documentElement.scrollWidth") <= 360, f"{path.name} is wider than a phone"
    assert not faults, faults
    print("The pages, the picture and the site work in Chromium.")


if __name__ == "__main__":
    main()

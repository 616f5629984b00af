"""A browser tab, used as a reviewer uses it. Every step waits on the page, and never on a clock."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=60_000)


class Tab:
    def __init__(self, page, link, name="Ann"):
        self.page, self.find = page, page.locator
        self.status, self.fault = page.locator("#status"), page.get_by_role("alert").first
        page.goto(link)
        self.sign_in(name)

    def sign_in(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.press("Enter")
        expect(self.find("#reviewer")).to_have_text(name)

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def settle(self):
        """Wait until the page has done all that it was asked."""
        self.page.evaluate("import('/static/actions.js').then((actions) => actions.settled())")
        expect(self.find("#view")).to_have_js_property("inert", False)

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def go(self, view):
        self.page.get_by_role("link", name=view, exact=True).press("Enter")
        expect(self.find("nav [aria-current]")).to_have_text(view)

    def search_letters(self, words):
        if not self.find(".letter").count():
            self.go("Letters")
        self.press("/")
        self.page.keyboard.type(f"{words}\n")

    def open_letter(self, number):
        self.search_letters(number)
        expect(self.find("h1")).to_contain_text(f"Letter {number} ")
        self.settle()

    def finish(self):
        self.press("ArrowRight Enter")  # one that was not even looked at is not finished
        self.settle()

    def drag_over(self, words):
        box = self.page.evaluate(
            """(words) => {
                const parts = [...document.querySelectorAll("[data-start]")];
                const node = parts.find((part) => part.textContent.includes(words)).firstChild;
                const range = new Range(), start = node.data.indexOf(words);
                range.setStart(node, start);
                range.setEnd(node, start + words.length);
                return range.getBoundingClientRect().toJSON();
            }""",
            words,
        )
        middle = box["top"] + box["height"] / 2
        self.page.mouse.move(box["left"] + 1, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["right"] - 1, middle)
        self.page.mouse.up()
        expect(self.find(".tools .chosen b")).to_have_text(words)

    def hide(self, words):
        self.drag_over(words)
        self.press("i")
        self.button("Hide everywhere").press("Enter")
        expect(self.find("dialog")).to_have_count(0)
        expect(self.status).to_have_text("Hidden everywhere.")

    def download(self, name, path):
        with self.page.expect_download() as started:
            self.button(name).click()
        started.value.save_as(path)
        return path

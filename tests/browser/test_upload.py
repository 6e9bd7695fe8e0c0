from playwright.sync_api import expect

from app.services import exports
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store


def test_two_clicks_lead_from_a_chosen_file_to_its_roadmap(admin, db, start_server, open_page):
    store(db, simulate("Source", 250, prefix="A"))
    content = exports.records(admin, "Source").content.replace(b"\nA0", b"\nB0")
    page = open_page(start_server(db), User("admin", Role.ADMIN), "/upload")
    page.locator("input[type=file]").set_input_files(
        {"name": "Physics.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_role("heading", name="Physics: 250 students")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    settle(page).get_by_role("link", name="See the roadmaps").click()
    expect(page.get_by_text("or better").first).to_be_visible()

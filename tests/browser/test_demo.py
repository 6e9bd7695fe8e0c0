from playwright.sync_api import expect

from app.services.programs import program_names
from tests.browser.driving import set_password, settle

LABEL, THEME_BACKGROUND = "Simulated data", "rgb(252, 252, 250)"


def test_each_role_enters_with_one_click_and_ones_own_file_goes_to_a_private_database(
    browser, admin, start_server, open_page
):
    page = open_page(start_server(admin.db, command="demo"))
    for role, landing in (("student", "Student E"), ("advisor", "Caseload"), ("admin", "Caseload")):
        page.get_by_role("button", name=f"Enter as a{'n' * (role != 'student')} {role}").click()
        expect(page.get_by_role("heading", name=landing).first).to_be_visible()
        expect(settle(page).get_by_text(LABEL)).to_be_visible()
        if role != "admin":
            page.get_by_role("button", name="Switch role").click()
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", THEME_BACKGROUND)
    assert program_names(admin) == [], "the demo must ignore GRADEPATH_DATABASE_URL"

    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Upload").click()
    expect(page.get_by_role("button", name="Use your own records")).to_be_visible()
    expect(page.locator("input[type=file]")).to_have_count(0)
    page.get_by_role("button", name="Use your own records").click()
    set_password(page)
    expect(page.get_by_text(LABEL)).to_have_count(0)
    page.locator("input[type=file]").first.set_input_files(
        {
            "name": "Own.csv",
            "mimeType": "text/csv",
            "buffer": b"student_id,course,grade,program\n1,C1,A,Own\n",
        }
    )
    page.get_by_role("button", name="Import").first.click()
    expect(page.get_by_text("Imported.")).to_be_visible()
    page.goto("/student?id=1")
    expect(page.get_by_role("heading", name="1").first).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="Enter as an admin").click()
    expect(page.get_by_text(LABEL)).to_be_visible()
    settle(page).goto("/student?id=1")
    expect(page.get_by_text("There is no student with the ID")).to_be_visible()

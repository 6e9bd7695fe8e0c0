from app.services import roadmaps

CALLS = {
    "roadmaps.get_roadmap": (
        "admin advisor student",
        lambda caller, world: roadmaps.get_roadmap(caller, world.program, 1),
    ),
    "roadmaps.get_study": (
        "admin",
        lambda caller, world: roadmaps.get_study(caller, world.program, 1, "courses"),
    ),
    "roadmaps.choose_splitting": (
        "admin",
        lambda caller, world: roadmaps.choose_splitting(caller, world.program, 1, "courses", 41),
    ),
}

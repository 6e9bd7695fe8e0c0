"""What registrars call their columns. These only prefill a mapping, which the admin can always correct."""

import re

from core.words import searchable

# Field: what it holds, and its other headers, the most telling first.
FIELDS = {
    "student_id": (
        "Student ID",
        "spriden_id, emplid, stc_person_id, study_id, student_guid, mcid, matrikelnummer, matrikelnr, mtknr, "
        "mssv, htno, hall_ticket_no, matricula, student_number, student_no, student_num, student_code, matric_no, "
        "matric_number, roll_no, roll_number, seat_no, reg_no, registration_number, registration_no, "
        "enrollment_no, person_id, banner_id, sid, id_number, id, student",
    ),
    "course": (
        "Course",
        "course_code, shrtckn_crse_numb, catalog_nbr, stc_course_name, course_number, course_no, crse_numb, "
        "prufungsnr, pruefungsnr, prufungsnummer, subcode, subject_code, codigo_disciplina, module_code, "
        "unit_code, mamh, catalog_number, catalog_no, course_nbr, catalog, "
        "course_id, number, code, codigo, module, modul, course_listing",
    ),
    "grade": (
        "Grade",
        "shrtckg_grde_code_final, crse_grade_off, grd_grade, final_grade, official_grade, letter_grade, "
        "course_grade, diem, leistung, note, nota, media, calificacion, mark, marks, final_mark, grades, score, result",
    ),
    "credits": (
        "Credits",
        "shrtckg_credit_hours, unt_taken, unit_taken, units_taken, stc_cred, credit_hours, "
        "number_of_credits_attempted, hours_course, "
        "credits_attempted, attempted_credits, credit_hrs, cr_hrs, attempted_hours, hours_attempted, "
        "credit_value, credit_units, sotc, creditos, ects, credit, credit_points, units, hours, lp, cp",
    ),
    "term": (
        "Term",
        "shrtckn_term_code, strm, stc_term, academic_period, academic_term, term_course, term_code, semester, "
        "hocky, periodo, semestre, period, trimester, session, quarter, sem",
    ),
    "term_year": ("Calendar year of the term", "academic_year, acad_year, calendar_year, jahr, ano, namhoc"),
    "date": (
        "Date of the grade",
        "exam_date, examination_date, completion_date, date_completed, completed_on, date_taken, assessment_date, "
        "prufungsdatum, pruefungsdatum, result_date, grade_date, exam_month, datum, fecha",
    ),
    "year": ("Course's year of study", "year_of_study, study_year, course_year, studienjahr"),
    "title": (
        "Course title",
        "course_title, shrtckn_crse_title, stc_title, course_name, titel, subname, subject_name, disciplina, "
        "module_title, module_name, descr, description",
    ),
    "subject": (
        "Subject, joined to the course",
        "shrtckn_subj_code, course_prefix, subj_code, subject_area, abbrev, subj, prefix",
    ),
    "counted": (
        "Repeat flag",
        "shrtckn_repeat_course_ind, include_in_gpa, repeat_course_ind, repeat_code, repeat_flag, "
        "repeat_indicator, repeat_ind, exclude_from_gpa, in_gpa, counts_in_gpa, counts_toward_gpa",
    ),
    "earns_credit": ("Earns credit: yes or no", "earn_credit, credit_earned_flag"),
    "section": (
        "Section",
        "class_section, section_number, section_no, course_section, stc_section_no, malop",
    ),
    "component": (
        "Component, such as lecture or lab",
        "ssr_component, course_component, schedule_type, schd_code",
    ),
    "course_status": (
        "Status in the course",
        "stdnt_enrl_status, enrl_status, sfrstcr_rsts_code, rsts_code, prufungsstatus, pruefungsstatus, pstatus",
    ),
    "sequence": ("Number of a grade change", "shrtckg_seq_no, seq_no"),
    "attempt": ("Number of the attempt", "attempt_number, attempt_no, versuch"),
    "term_gpa": (
        "A term's GPA",
        "gpa_term, semester_gpa, sem_gpa, sgpa, term_average, semester_average, year_gpa, yearly_gpa, dtbhk",
    ),
    "term_credits": (
        "A term's credits attempted",
        "hours_term_attempt, term_credits_attempted, term_hours_attempted, term_hours, semester_credits, sotchk",
    ),
    "term_earned": (
        "A term's credits earned",
        "hours_term, term_credits_earned, term_hours_earned, credits_earned, earned_credits, hours_earned",
    ),
    "program": (
        "Program",
        "programme, program_name, programme_name, studiengang, acad_plan, major, major_code, cip6, khoa",
    ),
    "level": (
        "Level",
        "acad_career, career, module_level, fheq_level, scqf_level, academic_level, "
        "student_level, level_code, levl_code",
    ),
    "track": ("Track", "concentration, specialisation, specialization, pathway, acad_sub_plan, hedt"),
    "name": ("Name", "student_name, full_name, nome, nombre"),
    "first_name": ("First name", "spriden_first_name, given_name, forename, vorname"),
    "last_name": ("Last name", "spriden_last_name, family_name, surname, nachname"),
    "email": ("Email", "email_address, student_email, mail"),
    "advisor": ("Advisor", "adviser, advisor_name, academic_advisor, personal_tutor, lopsh"),
    "cohort": (
        "Cohort",
        "entry_term, admit_term, periodo_ingresso, entry_year, admission_year, intake, batch, khoahoc",
    ),
    "status": ("Status", "student_status, enrollment_status, enrolment_status, outcome, target"),
    "graduated_on": (
        "Date or term of the degree",
        "graduation_date, graduation_term, date_conferred, conferred_on, conferral_date, degree_date, degree_term, "
        "term_degree, award_date, date_awarded, ngaycapvb",
    ),
    "final_gpa": (
        "Recorded GPA",
        "cgpa, graduation_gpa, final_cgpa, cumulative_gpa, cum_gpa, gpa_cumul, overall_gpa, official_gpa, gpa",
    ),
    "group": ("Group, only to audit forecasts", "audit_group"),
    "course_credits": ("Catalogue: credits", ""),
    "required": ("Catalogue: required", "compulsory, mandatory"),
    "min_grade": ("Catalogue: minimum grade", "minimum_grade"),
    "core": ("Catalogue: core course", ""),
    "repeatable": ("Catalogue: repeatable", ""),
    "same_as": ("Catalogue: renamed to", "renamed_to"),
    "from_cohort": ("Catalogue: the first cohort that it holds for", ""),
    "to_cohort": ("Catalogue: the last cohort that it holds for", ""),
    "prerequisites": ("Catalogue: prerequisites", "prerequisite, prereqs, prereq"),
    "offered": ("Catalogue: seasons in which it is offered", "seasons"),
    "choice": ("Catalogue: group of courses to choose from", ""),
    "choose": ("Catalogue: how many of its group are needed", ""),
    "course_track": ("Export: the track that a course holds for", ""),
    "attempt_title": ("Export: an attempt's own title", ""),
    "moved_after": ("Export: the last term in an earlier program", ""),
    "listed": ("Export: named in a catalogue", ""),
    "term_time": ("Export: a term's place in time", ""),
    "program_years": ("Export: years of the program", ""),
    "credits_to_graduate": ("Export: credits to graduate", ""),
    "confirmed": ("Export: curriculum confirmed", ""),
    "max_load": ("Export: most credits in a term", ""),
    "only_stated_graduates": ("Export: only stated graduates", ""),
    "leave_out_repeaters": ("Export: leave out repeaters", ""),
}
SCORE_PREFIX = "score:"  # A header that starts so is kept as a score without being picked.

_CODE = re.compile(
    r"[^\W\d_]{1,8}[ ._*/-]{0,3}[0-9]{2,}\w{0,2}([/.-]\w{1,3})?|[0-9]{3,}\w*|[A-Z]{2,5} ?[0-9][-X*]+"
)
_IDENTIFYING = re.compile(
    r"\b(ssn|sin|nino|cpf|aadhaa?r|dob|social security|national id|passport|tax id)\b|birth|geburt|nasciment|nacimient"
)
_DEMOGRAPHIC = re.compile(
    r"\b(sex|sexo|age|alter|idade|edad|race|raca|raza|caste|zip|pell|male|female|international|displaced|debtor)\b|"
    r"gender|genero|geschlecht|ethnic|hispanic|na[tc]ionalit|citizen|country|marital|married|mother|father|"
    r"parent|first gen|religio|disab|special needs|veteran|income|postcode|postal|phone|address|tuition|scholarship"
)
_MEASURE = re.compile(
    r"\b(sat|act|gre|gmat|ielts|toefl|atar|enem|jee|ucas|[cs]?gpa|scores?|tests?|total|sum|rank|average|avg|mean|"
    r"percent(age|ile)?|rate|count|credits|units|hours|absences?|no|nr|id|index)\b|admission|entrance|entry|"
    r"placement|aptitude|attendance|interview|school|application|qualification|abitur"
)


def words(header: str) -> str:
    """SATMath and sat_math are both "sat math"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", header)
    return " ".join(re.findall(r"[^\W\d_]+|[0-9]+", searchable(spaced)))


def header_key(header: str) -> str:
    return "".join(filter(str.isalnum, searchable(header)))


ALIASES = {
    header_key(alias): (field, rank)
    for field, (_, others) in FIELDS.items()
    for rank, alias in enumerate([field, *filter(None, others.split(", "))])
}


def is_course_code(text: str) -> bool:
    """Also with a title after it, as in CSC 1350 - Computer Science I."""
    code = _CODE.match(text)
    return code is not None and text[code.end() : code.end() + 1] in ("", " ", ":")


def is_identifying(header: str) -> bool:
    """National numbers and birth dates, which are never stored, whatever is asked."""
    return bool(_IDENTIFYING.search(words(header))) and not is_course_code(header)


def is_personal(header: str) -> bool:
    """What a person is rather than what they did. It must never become a predictor."""
    return is_identifying(header) or bool(_DEMOGRAPHIC.search(words(header)))


def is_measure(header: str) -> bool:
    """A number about a student that is no course's grade. ACT101 is a course; ACT and GPA 2024 are not."""
    if is_course_code(header):
        return bool(re.match(r"([cs]?gpa|score|total|rank|term|year|sem) ", words(header)))
    return bool(_MEASURE.search(words(header)))

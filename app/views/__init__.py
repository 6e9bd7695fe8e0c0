"""One thin Streamlit page per file."""

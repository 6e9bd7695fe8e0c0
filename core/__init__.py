"""The library: no Streamlit, no SQL, no settings."""

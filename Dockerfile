FROM python:3.11-slim AS build
COPY . /source
# pip compiles what it installs to bytecode, which the app's user could not write later.
RUN python -m venv /opt/gradepath \
 && /opt/gradepath/bin/pip install --no-cache-dir --compile --constraint /source/requirements.txt /source

FROM python:3.11-slim
# The base image comes without the standard library's bytecode.
RUN python -m compileall -q -x '/(test|tests|site-packages)/' /usr/local/lib/python3.11 \
 && useradd --create-home --uid 10001 gradepath \
 && install -d -o gradepath -g gradepath -m 700 /data
COPY --from=build /opt/gradepath /opt/gradepath
ENV PATH=/opt/gradepath/bin:$PATH XDG_DATA_HOME=/data PYTHONUNBUFFERED=1
USER gradepath
WORKDIR /data
VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=30s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8501, timeout=5); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["gradepath", "serve", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]

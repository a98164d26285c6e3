FROM python:3.11-slim AS build
WORKDIR /app/source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY service service
RUN python -m venv --without-pip /app/venv \
    && python -m pip --python /app/venv/bin/python install --no-cache-dir --constraint constraints.txt ".[postgres]" \
    && find /app/venv/lib/*/site-packages/numpy /app/venv/lib/*/site-packages/scipy -name tests -prune -exec rm -r {} +

FROM python:3.11-slim
COPY --from=build /app/venv /app/venv
WORKDIR /app
# A new volume takes its owner from this folder, so it must be made before VOLUME.
RUN install -d -o 10001 -g 10001 -m 700 /app/models
VOLUME /app/models
USER 10001:10001

# Listening on every address needs EIGENFACES_API_KEY or EIGENFACES_ALLOW_KEYLESS; the image sets neither.
ENV PATH=/app/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    EIGENFACES_HOST=0.0.0.0 \
    EIGENFACES_PORT=8000
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["python", "-c", "import http.client, os, sys; service = http.client.HTTPConnection('127.0.0.1', os.environ['EIGENFACES_PORT']); service.request('GET', '/ready'); sys.exit(service.getresponse().status != 200)"]
ENTRYPOINT ["eigenfaces"]
CMD ["serve"]

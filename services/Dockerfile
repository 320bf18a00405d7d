# The indexer's and the API's images, which share every layer. Build from the repository's root:
#   docker build --file services/Dockerfile --target api .

# A stage of its own, so that an edit of pyproject.toml installs nothing unless this list changes.
FROM python:3.11-slim AS requirements
COPY pyproject.toml services/requirements.py ./
ARG EXTRAS=""
RUN python requirements.py "$EXTRAS" > requirements.txt

# The one package with no wheel for ARM. Its build fetches trec_eval's source from GitHub.
FROM python:3.11-slim AS compiled
COPY constraints.txt .
RUN pip download --no-deps --only-binary :all: --dest /wheels -c constraints.txt pytrec_eval-terrier \
    || { apt-get update && apt-get install --yes --no-install-recommends g++ \
        && pip wheel --no-deps --wheel-dir /wheels -c constraints.txt pytrec_eval-terrier; }

FROM python:3.11-slim AS installed
WORKDIR /src
COPY --from=compiled /wheels /wheels
COPY --from=requirements requirements.txt .
COPY constraints.txt .
ARG PIP_EXTRA_INDEX_URL
# These libraries ship 75 MB of their own tests.
RUN pip install --no-cache-dir -c constraints.txt -r requirements.txt /wheels/*.whl \
    && cd "$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')" \
    && find matplotlib numpy pyarrow scipy sklearn -type d -name tests -prune -exec rm -r {} +
ARG USER_ID=1000
RUN useradd --non-unique --uid "$USER_ID" --create-home app && install -d -o app -m 700 /data /home/app/.cache
COPY . .
# The import fails the build if .dockerignore has left a package out.
RUN pip install --no-cache-dir --no-deps --no-build-isolation . \
    && python -c "import symptomrank, symptomrank_api, symptomrank_cli, symptomrank_indexer"
USER app
WORKDIR /home/app
ENV SYMPTOMRANK_DATA=/data
ENTRYPOINT ["symptomrank"]

FROM installed AS indexer
CMD ["index", "/corpus"]

FROM installed AS api
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

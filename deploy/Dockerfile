FROM python:3.12-slim-bookworm

# The client is for `backup` and `restore`. Its major version matches the server's in compose.yaml.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/*

COPY README.md pyproject.toml constraints.txt /source/
COPY deploy/Caddyfile deploy/pgbouncer.ini /source/deploy/
COPY docs /source/docs
COPY examples /source/examples
COPY ledger /source/ledger
COPY locale /source/locale
COPY relay_billing /source/relay_billing
COPY sdk/client /source/sdk/client
COPY sdk/shared /source/sdk/shared
COPY static /source/static
COPY tavern /source/tavern
COPY templates /source/templates
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --system tavern \
    && install -d -o tavern -m 700 /data

USER tavern
ENV TAVERN_DATA_DIR=/data
ENTRYPOINT ["tavern-server"]

FROM python:3.12.12-slim-bookworm AS build
COPY . /source
RUN pip install --no-cache-dir uv==0.14.0 \
    && UV_PROJECT_ENVIRONMENT=/opt/nearwatch uv sync --project /source --no-dev --no-editable --compile-bytecode

FROM python:3.12.12-slim-bookworm
RUN useradd --uid 10001 --create-home nearwatch \
    && install --directory --owner nearwatch /var/cache/nearwatch
COPY --from=build /opt/nearwatch /opt/nearwatch
# The package's folder is read-only, so compiled code is kept elsewhere.
ENV PATH=/opt/nearwatch/bin:$PATH NUMBA_CACHE_DIR=/var/cache/nearwatch PYTHONUNBUFFERED=1
USER nearwatch
WORKDIR /home/nearwatch
# Compiled now, a new container starts in seconds. On another kind of processor it compiles again.
RUN python -c "from streams.warming import rehearse; rehearse()"
EXPOSE 8000
ENTRYPOINT ["nearwatch"]
CMD ["serve", "--host", "0.0.0.0"]

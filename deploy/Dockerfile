# The full image has the C++ compiler that pycld2 is built with.
FROM python:3.14
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY corpus_audit /source/corpus_audit
RUN pip install --no-cache-dir -c /source/constraints.txt "/source[cluster,models]" \
    && useradd --create-home audit && install -d -o audit /store
USER audit
ENV NUMBA_CACHE_DIR=/store/kernels

# Grades confined on any machine that runs Linux containers. See docs/container.md.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /opt/requirements.txt
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --quiet --no-cache-dir --requirement /opt/requirements.txt

# Only root can enter /private. That protects a course mounted under it, even from a Mac or
# Windows disk, whose own permissions mean nothing in here.
RUN mkdir -m 700 /private
COPY . /private/package
RUN /opt/venv/bin/pip install --quiet --no-cache-dir --no-deps /private/package \
    && install -m 755 /private/package/container/start /opt/start \
    && rm -rf /private/package \
    && cd /opt/venv/lib/python3*/site-packages \
    && chmod -R go-rwx autograder labkit reference \
    && chmod go-w /tmp /var/tmp /run/lock

ENV PATH=/opt/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin
ENV LANG=C.UTF-8
# Marking is done outside, where no notebook can be run to draw its figures.
ENV BAYESLAB_FIGURES=1
WORKDIR /private/course
ENTRYPOINT ["/opt/start"]
CMD ["bayeslab", "--help"]

package io.github.coreml4j.memory;

import java.nio.ByteBuffer;
import java.util.List;

/** Bytes that are read when they are needed, so that weights need not pass through the heap. */
public interface ByteSource {
  long size();

  /** Fills the remaining bytes of a buffer, starting at an offset in this source. */
  void read(long offset, ByteBuffer into);

  /** Shares some of these bytes. */
  default ByteSource slice(long start, long size) {
    ByteSource whole = this;
    return new ByteSource() {
      @Override
      public long size() {
        return size;
      }

      @Override
      public void read(long offset, ByteBuffer into) {
        whole.read(start + offset, into);
      }
    };
  }

  /** Reads from one source after another. Equal parts give equal results. */
  static ByteSource concat(List<ByteSource> parts) {
    record Joined(List<ByteSource> parts, long size) implements ByteSource {
      @Override
      public void read(long offset, ByteBuffer into) {
        long start = offset;
        for (ByteSource part : parts) {
          int length = Math.clamp(part.size() - start, 0, into.remaining());
          if (length > 0) {
            part.read(start, into.slice(into.position(), length).order(into.order()));
            into.position(into.position() + length);
          }
          start = Math.max(start - part.size(), 0);
        }
      }
    }
    return new Joined(parts, parts.stream().mapToLong(ByteSource::size).sum());
  }

  /** Shares the remaining bytes of a buffer. */
  static ByteSource of(ByteBuffer bytes) {
    ByteBuffer shared = bytes.slice();
    return new ByteSource() {
      @Override
      public long size() {
        return shared.capacity();
      }

      @Override
      public void read(long offset, ByteBuffer into) {
        into.put(shared.slice((int) offset, into.remaining()));
      }
    };
  }
}

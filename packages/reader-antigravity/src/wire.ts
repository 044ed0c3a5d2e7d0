// Antigravity publishes no schema, so its messages are read by field number.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

/** How deep unknown groups may nest. Messages do not count: they are opened only along the paths that we name. */
const MAX_DEPTH = 16;
/** A payload of tiny fields would otherwise take many times its size in memory. */
const MAX_FIELDS = 65_536;

const utf8 = new TextDecoder();

/** One level of a protobuf message. A field that is absent, or of another type, has proto3's zero value. */
export class Message {
  readonly #fields: { number: number; value: number | Uint8Array }[] = [];

  /** The message in some bytes, or undefined if they are not one. */
  static decode(bytes: unknown): Message | undefined {
    if (!(bytes instanceof Uint8Array)) return undefined;
    const [message, reader] = [new Message(), new BinaryReader(bytes)];
    try {
      while (reader.pos < reader.len) {
        const [number, type] = reader.tag();
        if (type === WireType.Varint) message.#fields.push({ number, value: Number(reader.int64()) });
        else if (type === WireType.LengthDelimited) message.#fields.push({ number, value: reader.bytes() });
        else reader.skip(type, number, MAX_DEPTH);
        if (message.#fields.length > MAX_FIELDS) return undefined;
      }
      return message;
    } catch {
      return undefined;
    }
  }

  has(field: number): boolean {
    return this.#fields.some(({ number }) => number === field);
  }

  number(field: number): number {
    const value = this.#fields.findLast(({ number }) => number === field)?.value;
    return typeof value === 'number' ? value : 0;
  }

  /** The numbers of a packed field, as far as they are whole. */
  numbers(field: number): number[] {
    const numbers: number[] = [];
    for (const reader of this.#bytes(field).map((bytes) => new BinaryReader(bytes))) {
      try {
        while (reader.pos < reader.len && numbers.length < MAX_FIELDS) numbers.push(reader.uint32());
      } catch {
        break;
      }
    }
    return numbers;
  }

  text(field: number): string {
    return utf8.decode(this.#bytes(field).at(-1));
  }

  bytes(field: number): Uint8Array {
    return this.#bytes(field).at(-1) ?? new Uint8Array();
  }

  texts(field: number): string[] {
    return this.#bytes(field).map((bytes) => utf8.decode(bytes));
  }

  /** The message at the end of a path of fields. */
  at(...path: number[]): Message {
    return path.reduce<Message>((outer, field) => Message.decode(outer.#bytes(field).at(-1)) ?? new Message(), this);
  }

  /** The messages of a repeated field. */
  all(field: number): Message[] {
    return this.#bytes(field).flatMap((bytes) => Message.decode(bytes) ?? []);
  }

  /** A timestamp in epoch milliseconds. */
  time(field: number): number | undefined {
    const time = this.at(field);
    return time.has(1) ? time.number(1) * 1000 + Math.floor(time.number(2) / 1e6) : undefined;
  }

  #bytes(field: number): Uint8Array[] {
    return this.#fields.flatMap(({ number, value }) => (number === field && typeof value !== 'number' ? [value] : []));
  }
}

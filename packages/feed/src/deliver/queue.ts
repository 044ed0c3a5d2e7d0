/** Carries values from a producer to a consumer that asks for them one at a time. */
export class Queue<T> {
  #values: { value: T; bytes: number }[] = [];
  #bytes = 0;
  readonly #waiting: { resolve(result: IteratorResult<T, undefined>): void; reject(error: unknown): void }[] = [];
  /** Set once the queue has ended. The error is thrown to the consumer only once. */
  #ending?: { error?: unknown };

  /** How many values have not been taken. */
  get length(): number {
    return this.#values.length;
  }

  /** The sum of the sizes that they were pushed with. */
  get bytes(): number {
    return this.#bytes;
  }

  push(value: T, bytes = 0): void {
    if (this.#ending) return;
    const waiter = this.#waiting.shift();
    if (waiter) return void waiter.resolve({ done: false, value });
    this.#values.push({ value, bytes });
    this.#bytes += bytes;
  }

  /** Drops the values that have not been taken. */
  clear(): void {
    this.#values = [];
    this.#bytes = 0;
  }

  /** Ends the queue at once. With an error, the consumer's next request rejects. */
  end(error?: unknown): void {
    if (this.#ending) return;
    this.#ending = { error };
    this.clear();
    for (const { resolve, reject } of this.#waiting.splice(0)) this.next().then(resolve, reject);
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    const first = this.#values.shift();
    if (first) {
      this.#bytes -= first.bytes;
      return { done: false, value: first.value };
    }
    if (!this.#ending) return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
    const { error } = this.#ending;
    this.#ending = {};
    if (error !== undefined) throw error;
    return { done: true, value: undefined };
  }
}

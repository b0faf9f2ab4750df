/** A stream of random numbers that the seed and the case's id decide. */
export interface Random {
  /** 32 random bits. */
  uint32(): number;
  /** From 0 up to, but not including, 1. */
  float(): number;
  /** A whole number from `least` to `most`, both included. */
  integer(least: number, most: number): number;
  /** Another stream, which depends on `name` and not on what has been drawn from this one. */
  fork(name: string): Random;
}

function scramble(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

/** A counter that steps by an odd number, scrambled: it repeats only after 2^32 values. */
export function createRandom(seed: number, id: string): Random {
  let state = 0;
  for (const character of `${seed} ${id}`) state = scramble(state + character.codePointAt(0)!);
  const uint32 = (): number => scramble(state = (state + 0x9e3779b9) | 0);
  const float = (): number => uint32() / 2 ** 32;
  return {
    uint32,
    float,
    integer: (least, most) => least + Math.floor(float() * (most - least + 1)),
    fork: (name) => createRandom(seed, `${id} ${name}`),
  };
}

"""Loops whose counters meet remainders, quotients, clamps and checks, at any width."""

from random import Random

from fuzz.program import INTEGERS, WORDS, Input, Integer, Program

# T is the counter's type, and K a small constant. `w`, `r` and `s` live across iterations.
STATEMENTS = [
    "B[i] = A[i % n] + C[i];",
    "B[i] ^= A[(i + k) % n];",
    "B[(i + k) % n] = A[i];",
    "B[i] = A[(i + 1) % hi] + A[(i + hi - 1) % hi];",
    "B[i] = A[i / n] + C[i % n];",
    "B[i % n * m + i / n] = A[i];",
    "if (i % n == 0) B[i] += 1;",
    "if (i % K == 1) s += A[i];",
    "s = s * 3 + (T)(i + k) % n;",
    "s = s * 3 + (T)(i * K + k) / n;",
    "s = s * 3 + (T)(k - i) % n + (T)(i * m) % n;",
    "s = s * 3 + i / K + i % K + (i >> 2) + (i | 1) / 2;",
    "s += (T)A[i & 255] / n;",
    "s += (T)(s * 0x9e3779b97f4a7c15) % n;",
    "B[i & 255] = (T)(A[i & 255] * 0x100000001) / n;",
    "w = (w + 1) % n; s = s * 3 + w;",
    "s += A[w]; w = (w + k) % n;",
    "w = (T)(w + m) % n; s = s * 3 + w;",
    "B[i] = A[i > 0 ? i - 1 : 0] + A[i + 1 < m ? i + 1 : m - 1];",
    "B[i] = A[i - K < k ? k : i - K > m ? m : i - K];",
    "if (i == 0 || i == hi - 1) B[i] = 0; else B[i] = A[i - 1] + A[i + 1];",
    "B[i] += A[w]; if (++w == n) w = 0;",
    "B[i] = A[w] + C[r]; if (++w >= n) { w = 0; r++; }",
    "B[i] ^= A[w]; w = w == 0 ? n - 1 : w - 1;",
    "B[i] ^= A[w]; w += K; if (w >= n) w -= n;",
    "w = (w + 1) & (n - 1); B[w] = A[i];",
    "B[i] = A[(i + k) & m & 1023] + C[(u8)(k - i)];",
    "B[i] = A[i >> 5 & 255] + (T)(k - i) % n + (T)(k - i) / n;",
    "B[i] = A[i + k < n ? i + k : i + k - n];",
    "B[i] = A[i + k < m ? i + k : 2 * m - i - k];",
    "if (i >= k) B[i] += A[i - k]; if (i + k < hi) B[i] += A[i + k];",
    "if (i % n == 1) sink(i); B[i] = A[i];",
    "if (i % n > 0 && i % n < n - 1) B[i] = A[i - 1] + A[i + 1];",
    "if ((u64)(i / n) >= (u64)m) fail(11); B[i] += A[i / n];",
    "if (i < k) s += A[i & 255]; else s ^= i;",
    "if (i + K >= m) s += 7;",
    "if (i >= m) fail(1); B[i & 255] += A[i & 255];",
    "if ((u64)i >= (u64)m) fail(2); B[i] = A[i] + 1;",
    "if ((u64)(i + k) >= (u64)m) fail(3); s += A[i + k];",
    "if ((u64)i * K + 1 >= (u64)m) fail(4); s += A[i * K + 1];",
    "if ((u64)(hi - 1 - i) >= (u64)m) fail(5); B[hi - 1 - i] = A[i];",
    "if (i % n >= n) fail(6);",
    "if (A[i & 255] & 1) { if (w >= hi) fail(7); B[w++ & 255] = i; }",
    "if (A[i & 255] & 2) { if (r > i) fail(8); r++; }",
    "if (i == m) break;",
    "if (A[i & 255] % 61 == 0) return s + i;",
    "s += i;",
    "s += (u64)i * i + k;",
    "s += K; r += k;",
    "s ^= k;",
    "s = s * 2; w += i & 1;",
    "r = i;",
    "if (i > k) r++;",
    "{ T t; if (__builtin_add_overflow(i, k, &t)) fail(9); s += t; }",
    "s += __builtin_elementwise_sub_sat(i, k) + __builtin_elementwise_min(i, m);",
    "s += (T)(double)(i8)i + (i64)(i16)i;",
    "for (T j = lo; j < i && j < lo + 9; j++) s += j % n + j;",
    "s = s * 3 + i % hi + (T)(i + 1) % hi;",
    "s = s * 3 + (u32)i % (u32)(hi | 1024) + (((u32)i * 4 + 1) >> 2);",
    "s = s * 3 + ((u32)i << 3 >> 2) + (T)(i * 16 + k & 15);",
    "if (i < (k < m ? k : m) && i >= k) s++; if (i < (u32)m >> (k & 7) && i > m) s += 2;",
]

# Whole loops, for the rewrites that need a counter of a certain shape.
LOOPS = [
    "{ T j = lo; for (u32 x = 0, y = 0; x < (u8)m; x++, y++, j++) s += A[y] + (T)(j - x); }",
    "for (T j = 0, l = 1; l < (i8)m; j = l, l++) s += A[j] ^ C[l];",
    "for (u32 j = (u8)m; j--;) { if (j >= (u64)n) fail(12); s += A[j]; }",
    "for (i32 j = 0; j < (i8)m;) { s += A[j]; if (__builtin_add_overflow(j, K, &j)) fail(13); }",
    "{ u32 j = (u8)k; do { if (j > 300) fail(14); s += A[j]; } while (++j < (u8)m); }",
    "for (u64 j = 0; (u8)j < (u8)m && j < 200; j++)"
    " s += C[j] + __builtin_elementwise_add_sat(j, (u64)9);",
    "for (u8 *p = (u8 *)A, *e = p + (u8)m, *q = p; p < e; p++) { if (q++ > e) break; s += *p; }",
    "{ T j = k; do s += j * 3; while (++j < k); }",
    "for (u32 j = (u16)m % 999; j; j--) s = s * 0x5851f42d4c957f2d + k;",
    "for (u32 j = (u8)m; j; j--) { s >>= K; w = w == n ? lo : w + 1; r |= k; }",
    "{ u64 e = (u8)m, j = 0; for (u32 *p = (u32 *)A; p != (u32 *)A + e; p++) {"
    " if (j + (K == 2) >= e) fail(15); j += *p & 1; } s += j; }",
    "switch ((u8)m) { case 0: case 1: break; default: for (u64 j = 1, l = 1; j != (u8)m; j++)"
    " { if (l + (K == 2) >= (u8)m) fail(16); l += A[j] & 1; s += l; } }",
    "for (u64 j = 0; j * 4 < (u8)m; j++) { if (j == (u64)(u8)m + K - 3) break; s += A[j]; }",
    "for (u8 *p = (u8 *)A; p != (u8 *)A + 40; p++) { if (p == (u8 *)A + 36 + K) break; s += *p; }",
    "for (u32 j = 0; j < 35 * K + 100; j++) s += (u8)j == (u8)k;",
    "for (float x = 0; x < K; x += 1) s += x;",
    "for (u64 j = 0; j < (u8)m; j++) s = s * 3 + ((i32)j < (i32)k) + ((u32)j == (u32)n);",
    "for (u64 j = 0x7ffffff0; j < 0x7ffffffc + (u64)K; j++) s = s * 3 + ((i32)j > (i32)k);",
    "for (i64 j = (i8)k; j < (i8)m; j++) s = s * 3 + ((u32)j <= (u32)n);",
    "{ u64 j = 0; do s = s * 3 + A[j]; while ((u32)++j < (u32)((u8)m - (u8)k) % 256); }",
    "for (i32 j = (i8)k; j < (i8)m; j++) s = s * 3 + ((float)j < 9 * K) + ((double)j != K);",
    "for (u32 j = 0xfffff0; j < 0xfffffc + K; j++) s = s * 3 + ((float)j == 0x1000000);",
    "{ u8 z[272] = {9}, *p = z + K; for (u32 j = (u8)m; j; j--) s = s * 3 + (*p++ += k); }",
    "{ u8 z[64] = {9}, *p = z; for (u32 j = 0; j < 9 * K; j++) { sink(*p += k); p++; } }",
    "{ u8 *p = (u8 *)B, *e = p + (u8)m; if (p < e + (K == 2)) do s += *p ^= k; while (++p < e); }",
    "{ u32 x = lo, y = lo; for (u32 j = (u8)m; j; j--, x += (u32)k + 3, y += k, y += K)"
    " sink(x * y); }",
    "{ u32 x = k, y = k; for (u32 j = (u8)m; j; j--, x += 2 * K, y += K, y += K) sink(x * y); }",
    "for (u32 x = k, y = x + n, z = m, v = z + n, j = 9 * K; j; j--, x = y, y += n, z = v, v += n)"
    " sink(x * y ^ z * v);",
    "for (u32 x = k, y = x + n - n, j = (u8)m; j; j--, x += K, y += K) sink(x * y);",
    "for (u32 j = (u8)k; j != (K == 2) && j - 1 < (u32)m && A[j] % 31; j--) s += C[j];",
    "for (u32 j = (u8)k; ((j != 0) & (j - 1 < (u32)m)) | (K == 2 && j == 9); j--) sink(j);",
    "for (u8 j = 230 + K; j > (u8)k % 64; j++) s = s * 3 + A[(i8)j];",
    "for (i32 j = -30; j < K - 4; j++) s = s * 3 + (j < -9);",
    "{ u32 j = 0; for (; j < (u8)m; j++) sink(j); for (u32 l = j; l; l--) s += l < 252 + K; }",
    "for (i32 j = k & 1 ? (u8)m : (u8)m - K / 2; (u8)m && j < 99; j++) s = s * 3 + (j < 0);",
    "for (i32 j = 0; j < (i8)m; j++) s += (A + j * (K / 2))[-j] + (j * (u32)k <= j * (u32)k);",
    "for (u32 j = k; ; j++) { switch (m & 7) { case 1: case 2: case K + 1: return s + j; }"
    " if (A[j & 255] % 7 == 0 || j == (u32)k + 99) break; }",
    "for (u32 j = (u8)k; j != (u8)m;) if (__builtin_sub_overflow(j, 1, &j)) fail(17);",
    "for (u32 j = 0; ; j++) { s = s * 3 + A[j]; if (j >= (u8)m) break; }",
    "{ T l = 0, u = m; while (l < u) { T mid = l + (u - l) / 2; if (mid >= m) fail(10);"
    " if (A[mid & 255] & 4) l = mid + 1; else u = mid; } s += l; }",
    "for (u32 j = (u32)k * 4, l = (u8)m; l; l--, j += 4) s = s * 3 + (j + 1) / 12 + (j + 2 >> 2)"
    " + (j + 3) / 20 + (j + K) / 4 + ((i32)(j + 1) >> 3) + (j + 3) / 6 + (j + 2) / 28;",
    "for (u32 j = k, l = (u8)m; l; l--, j++) s = s * 3 + (j << 3 >> 2) + (j << 4 >> K)"
    " + ((i32)(j << 5) >> 3) + (j << (k & 3 | 4) >> 4) + (j << 9 >> 1) + (j << K >> 3);",
    "for (u32 j = 0, e = (u8)m; j < e; j++) s = s * 3 + j % e + (j + 1) % e + (j + K / 2) % e"
    " + (e - j) % e + (e - 1 - j) % e;",
    "for (i32 j = (u8)k, e = (u8)m; j < e; j++) s = s * 3 + j % e + (j + 1) % e + (j - 1) % e"
    " + j / K + (e - j) / K;",
    "for (i32 j = (i8)k; j < (i8)m; j++) s = s * 3 + (i32)(float)j + (i64)(double)j"
    " + (i64)(float)(j * K) + (i32)(float)(j * 0x40001);",
    "for (i32 j = 0; j < (u8)m; j++) s = s * 3 + __builtin_elementwise_add_sat(j, K)"
    " + __builtin_elementwise_sub_sat(j, K) + __builtin_elementwise_add_sat(j, 0x7fffff00 + K);",
    "for (i32 j = (u8)k; j >= 0; j--) { if (j >= (i32)m) break; sink(j); if (j > (i32)hi) break; }",
    "for (i32 j = (u8)k; j < 300; j++) { if (j < (i32)n) break; sink(j);"
    " if (j <= (i32)lo) break; }",
    "for (u64 j = 0, e = (u8)m; j * 2 < e * 2; j++) { if (j * 4 == e * 4 + (K & 4)) break;"
    " if (j * 8 == e * 8) break; sink(j); }",
    "{ u8 *p = (u8 *)A, *q = (u8 *)C; for (; p != (u8 *)A + 40; p++, q++) {"
    " if (q == (u8 *)C + 38 + K) break; if (q == (u8 *)C + 50) break; sink(*p); } }",
    "for (u32 j = k, x = n; ; j++, x += 2) { sink(j * x); if (j - (u32)k < K) break; }",
    "for (u32 x = k, y = k, z = k, v = k, d = (u32)m + (u32)n, j = 20; j; j--) {"
    " sink(x * y ^ z * v); x += d; y = y + (u32)m + (u32)n; z = z + (u32)n + (u32)m;"
    " v = v + (u32)m + (u32)n + K / 4; }",
    "for (double x = 9 * K; x > K; x -= 2) sink(x);",
    "{ u8 z[64] = {9}, *p = z; for (u32 j = 0; j < 9 * K; j++) s = s * 3 + (*p++ += k); }",
]

HEADS = [
    "i = 0; i < hi; i++",
    "i = 0; i < hi; i++",
    "i = lo; i < hi; i++",
    "i = lo; i < hi; i++",
    "i = lo; i != hi; i++",
    "i = lo; i <= hi; i++",
    "i = lo; i < hi; i += K",
    "i = lo; i < hi; i += step",
    "i = 0; i < m / K; i++",
    "i = lo; i + K < hi; i++",
    "i = hi; i > lo; i--",
    "i = hi; i-- > lo;",
    "i = hi; i >= lo + K; i -= K",
]


def generate(random: Random) -> Program:
    ty = random.choice([*INTEGERS, *WORDS, *WORDS])
    statements = random.sample(STATEMENTS, random.choice([1, 1, 1, 2, 2, 3, 4]))
    loops = random.sample(LOOPS, 3)
    statements += [loops.pop()] if random.random() < 0.2 else []
    random.shuffle(statements)
    lines = [f"for ({random.choice(HEADS)}) {{", *statements, "}"]
    # A failed check must not hide what came before it.
    lines += [line for loop in loops for line in ("sink(s + (u64)w * 3 + (u64)r * 5);", loop)]
    if random.random() < 0.15:
        lines = ["for (u32 outer = 0; outer < step; outer++, k++) {", *lines, "}"]
    names = ("lo", "hi", "n", "m", "k", "step")
    body = [
        f"typedef {ty} T;",
        f"T {', '.join(f'{name} = {name}_' for name in names)};",
        f"T i = 0, w = {random.choice(['0', '0', 'lo', 'k'])}, r = 0;",
        "u64 s = 1;",
        *(line.replace("K", str(random.choice([2, 3, 4, 7]))) for line in lines),
        f"return s + (u64)w * 5 + (u64)r * 7{random.choice(['', ' + (u64)i * 11'])};",
    ]
    pointer = f"{random.choice(['u8', 'u32', 'u32', 'u64'])} *"
    passed = ty if ty.bits >= 32 else "i32"
    parameters = [*(pointer + name for name in "ABC"), *(f"{passed} {name}_" for name in names)]
    inputs = [_input(random, ty, extreme=number >= 8) for number in range(16)]
    return Program(", ".join(parameters), body, inputs)


def _input(random: Random, ty: Integer, extreme: bool) -> Input:
    trips = min(random.choice([0, 1, 2, 5, 17, 70, 130, 400, 900]), ty.greatest)
    low = random.choice([0, 0, 1, 3, -5 * ty.signed])
    period = random.choice([1, 2, 3, 8, 13, 33, 64, 100, 257, trips])
    limit = random.choice([trips, trips + 9, 3 * trips + 4, trips // 2, trips - 1, 0])
    numbers = [
        low,
        low + trips,
        period,
        limit,
        random.choice([0, 1, 2, 7, 50]),
        random.randint(1, 5),
    ]
    if extreme:
        for index in random.sample([0, 0, 2, 3, 4], 2):
            wild = [ty.near_limit(random, 3), ty.near_limit(random, trips), -numbers[index]]
            numbers[index] = random.choice([*wild, random.getrandbits(ty.bits)])
        numbers[1] = numbers[0] + trips
    at = random.choices([(16384, 32768, 49152), (16384, 16392, 16376)], [5, 1])[0]
    return Input(numbers, at, size=65536)

;; Searches its own memory, many places at a time. marker-search-code.ts holds this file, compiled.
;; Each function gives an address, or -1. It may look at 16 bytes before its range, and at 64 and a needle's width after it.
(module
  (memory (export "memory") 9 9)

  ;; The first place from $at on where a needle of at least one byte lies wholly before $end.
  (func (export "indexOf") (param $needle i32) (param $width i32) (param $at i32) (param $end i32) (result i32)
    (local $first v128) (local $last v128) (local $nearest v128) (local $gap i32) (local $far i32) (local $index i32)
    (local.set $gap (i32.sub (local.get $width) (i32.const 1)))
    (local.set $end (i32.sub (local.get $end) (local.get $gap)))
    (local.set $first (v128.load8_splat (local.get $needle)))
    (local.set $last (v128.load8_splat (i32.add (local.get $needle) (local.get $gap))))

    (block $absent (loop $places
      (br_if $absent (i32.ge_s (local.get $at) (local.get $end)))
      (local.set $far (i32.add (local.get $at) (local.get $gap)))

      ;; Pass over 64 places, if none of them has both the needle's first and its last byte.
      (local.set $nearest (v128.and
        (i8x16.eq (local.get $first) (v128.load (local.get $at)))
        (i8x16.eq (local.get $last) (v128.load (local.get $far)))))
      (if (i32.eqz (v128.any_true (v128.or
        (v128.or
          (local.get $nearest)
          (v128.and
            (i8x16.eq (local.get $first) (v128.load offset=16 (local.get $at)))
            (i8x16.eq (local.get $last) (v128.load offset=16 (local.get $far)))))
        (v128.or
          (v128.and
            (i8x16.eq (local.get $first) (v128.load offset=32 (local.get $at)))
            (i8x16.eq (local.get $last) (v128.load offset=32 (local.get $far))))
          (v128.and
            (i8x16.eq (local.get $first) (v128.load offset=48 (local.get $at)))
            (i8x16.eq (local.get $last) (v128.load offset=48 (local.get $far))))))))
        (then
          (local.set $at (i32.add (local.get $at) (i32.const 64)))
          (br $places)))

      ;; Go to the first such place among the nearest 16, or else past those, and compare the whole needle there.
      (local.set $at (i32.add (local.get $at) (i32.ctz (i32.or (i8x16.bitmask (local.get $nearest)) (i32.const 0x10000)))))
      (br_if $absent (i32.ge_s (local.get $at) (local.get $end)))
      (local.set $index (local.get $width))
      (loop $bytes
        (if (i32.eqz (local.get $index)) (then (return (local.get $at))))
        (local.set $index (i32.sub (local.get $index) (i32.const 1)))
        (br_if $bytes (i32.eq
          (i32.load8_u (i32.add (local.get $needle) (local.get $index)))
          (i32.load8_u (i32.add (local.get $at) (local.get $index))))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br $places)))
    (i32.const -1))

  ;; The last place from $at back to $start that holds a byte.
  (func (export "lastIndexOf") (param $byte i32) (param $at i32) (param $start i32) (result i32)
    (local $matches i32)
    (loop $places
      (if (i32.lt_s (local.get $at) (local.get $start)) (then (return (i32.const -1))))
      (local.set $at (i32.sub (local.get $at) (i32.const 16)))
      (local.set $matches (i8x16.bitmask (i8x16.eq (i8x16.splat (local.get $byte)) (v128.load offset=1 (local.get $at)))))
      (br_if $places (i32.eqz (local.get $matches))))
    (local.set $at (i32.add (local.get $at) (i32.sub (i32.const 32) (i32.clz (local.get $matches)))))
    (select (i32.const -1) (local.get $at) (i32.lt_s (local.get $at) (local.get $start)))))

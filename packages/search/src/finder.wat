;; Looks for a signature in some bytes, sixteen places at a time. finder-code.ts holds this file, compiled.
;; The bytes lie at 256, and are followed by at least 272 zeros. The signature lies at 0, as pairs of a mask and a value.
(module
  (memory (export "memory") 1)

  (func (export "holds") (param $length i32) (param $width i32) (result i32)
    (local $at i32) (local $last i32) (local $index i32) (local $matches v128)
    (local $firstMask v128) (local $firstValue v128) (local $lastMask v128) (local $lastValue v128)
    (local.set $last (i32.sub (local.get $width) (i32.const 1)))
    (local.set $firstMask (v128.load8_splat (i32.const 0)))
    (local.set $firstValue (v128.load8_splat (i32.const 1)))
    (local.set $lastMask (v128.load8_splat (i32.shl (local.get $last) (i32.const 1))))
    (local.set $lastValue (v128.load8_splat offset=1 (i32.shl (local.get $last) (i32.const 1))))

    (loop $places
      ;; The two ends of a word say the least about each other, so together they rule out the most.
      (local.set $matches (v128.and
        (i8x16.eq (local.get $firstValue) (v128.and (local.get $firstMask)
          (v128.load offset=256 (local.get $at))))
        (i8x16.eq (local.get $lastValue) (v128.and (local.get $lastMask)
          (v128.load offset=256 (i32.add (local.get $at) (local.get $last)))))))

      (local.set $index (local.get $last))
      (loop $middle
        (if (v128.any_true (local.get $matches)) (then
          (local.set $index (i32.sub (local.get $index) (i32.const 1)))
          (if (i32.le_s (local.get $index) (i32.const 0)) (then (return (i32.const 1))))
          (local.set $matches (v128.and (local.get $matches) (i8x16.eq
            (v128.load8_splat offset=1 (i32.shl (local.get $index) (i32.const 1)))
            (v128.and
              (v128.load8_splat (i32.shl (local.get $index) (i32.const 1)))
              (v128.load offset=256 (i32.add (local.get $at) (local.get $index)))))))
          (br $middle))))

      (local.set $at (i32.add (local.get $at) (i32.const 16)))
      (br_if $places (i32.lt_u (local.get $at) (local.get $length))))
    (i32.const 0)))

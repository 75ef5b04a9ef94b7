;; The inner loop of unpack.ts. In JavaScript it ends before the engine has optimised it, which delays the first result.
(module
  ;; It begins with a 32-bit cursor for each stream, which holds the address of the stream's next character.
  (import "" "memory" (memory 1))

  ;; Writes the bytes from `at` up to `end`, which is above it. The last three arguments are the addresses of tables.
  (func (export "fill")
    (param $at i32) (param $end i32) (param $state i32) (param $firstEscape i32)
    (param $bytes i32) (param $streamOfState i32) (param $transitions i32)
    (local $cursor i32) (local $from i32) (local $code i32) (local $byte i32)
    (loop $next
      (local.set $cursor (i32.shl (i32.load8_u (i32.add (local.get $streamOfState) (local.get $state))) (i32.const 2)))
      (local.set $from (i32.load (local.get $cursor)))
      (local.set $code (i32.load8_u (local.get $from)))
      (if (i32.ge_u (local.get $code) (local.get $firstEscape))
        (then
          (local.set $from (i32.add (local.get $from) (i32.const 1)))
          (local.set $code
            (i32.add
              (i32.shl (i32.add (i32.sub (local.get $code) (local.get $firstEscape)) (i32.const 1)) (i32.const 7))
              (i32.load8_u (local.get $from))))))
      (i32.store (local.get $cursor) (i32.add (local.get $from) (i32.const 1)))
      ;; Each stream has 384 entries in the table, and its cursor's address is 4 times its index.
      (local.set $byte
        (i32.load8_u (i32.add (i32.add (local.get $bytes) (i32.mul (local.get $cursor) (i32.const 96))) (local.get $code))))
      (i32.store8 (local.get $at) (local.get $byte))
      (local.set $state
        (i32.load8_u
          (i32.add (local.get $transitions) (i32.add (i32.shl (local.get $state) (i32.const 8)) (local.get $byte)))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br_if $next (i32.lt_u (local.get $at) (local.get $end))))))

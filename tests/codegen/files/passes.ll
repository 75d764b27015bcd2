; RUN: targetsmith llc --target=riscv32 --print-after=translate --print-after=select %s -o /dev/null 2>&1 | filecheck %s
; RUN: targetsmith llc --target=riscv32 --time-passes %s -o /dev/null 2>&1 | filecheck --check-prefix=TIME %s
; RUN: targetsmith llc --target=riscv32 --print-after=nothing %s -o /dev/null 2>&1 | filecheck --check-prefix=UNKNOWN %s

; CHECK: ; after translate
; CHECK: = mul.i32
; CHECK: ; after select
; CHECK: = MUL %{{[0-9]+}}, %{{[0-9]+}}
; TIME: allocate {{.*}} ms
; TIME: total {{.*}} ms 100.0%
; UNKNOWN: error: there is no pass 'nothing'
define i32 @product(i32 %a, i32 %b) {
  %p = mul i32 %a, %b
  ret i32 %p
}

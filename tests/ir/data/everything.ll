; Every instruction, type, constant and kind of global. It is valid for LLVM 22 too.
source_filename = "every thing.c"
target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32-unknown-unknown-elf"
module asm "nop ; \22quoted\22"

%outer = type { i8, %"inner one", [2 x %"inner one"] }
%"inner one" = type <{ i8, i64 }>
%hidden = type opaque
$shared = comdat any

@early = global ptr getelementptr inbounds (%outer, ptr @late, i32 0, i32 1), align 4
@late = internal unnamed_addr global %outer { i8 255, %"inner one" <{ i8 1, i64 -2 }>, [2 x %"inner one"] zeroinitializer }, section ".a;b"
@text = private constant [6 x i8] c"a\00\\;\22\FF"
@floats = constant { half, bfloat, float, float, double, x86_fp80, fp128 } { half 0xH3C00, bfloat 0xR3F80, float -1.500000e+00, float 0x36A0000000000000, double 0x7FF8000000000001, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000 }
@shared = linkonce_odr hidden thread_local(localexec) global <2 x i1> <i1 true, i1 poison>, comdat
@far = external addrspace(2) global %hidden
@"odd name" = extern_weak global i8
@distance = global i32 sub (i32 ptrtoint (ptr blockaddress(@control, %"a b") to i32), i32 ptrtoint (ptr @early to i32))
@other = weak alias i32 (i32), ptr @control
@inside = alias i8, getelementptr (i8, ptr @text, i32 1)
@chosen = ifunc void (), ptr @resolver

declare i32 @variadic(ptr noundef captures(none), ...) #0
declare fastcc void @passing(ptr sret(%outer) align 8, ptr byval(%outer), i8 signext range(i8 -1, 5))
declare i32 @personality(...)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.read_register.i32(metadata)
declare void @llvm.assume(i1)

define ptr @resolver() {
  ret ptr null
}

define double @arithmetic(i32, i32 %b, float %f, ptr %p) #0 {
  %2 = add nuw nsw i32 %0, %b
  sub i32 %2, 4294967295
  %4 = mul i32 %3, 3
  %q = udiv exact i32 %4, %b
  %r = sdiv i32 %q, %b
  %s = urem i32 %r, %b
  %t = srem i32 %s, %b
  %u = shl i32 %t, 1
  %v = lshr i32 %u, 1
  %w = ashr i32 %v, 1
  %x = and i32 %w, undef
  %y = or disjoint i32 %x, 1
  %z = xor i32 %y, -1
  %narrow = trunc nuw i32 %z to i7
  %wide = zext nneg i7 %narrow to i128
  %signed = sext i7 %narrow to i64
  %f1 = fadd fast float %f, 1.0
  %f2 = fsub nnan float %f1, %f
  %f3 = fmul float %f2, %f
  %f4 = fdiv float %f3, %f
  %f5 = frem float %f4, %f
  %f6 = fneg float %f5
  %h = fptrunc float %f6 to half
  %d = fpext half %h to double
  %i1 = fptoui double %d to i32
  %i2 = fptosi double %d to i32
  %d1 = uitofp i32 %i1 to double
  %d2 = sitofp i32 %i2 to double
  %address = ptrtoint ptr %p to i32
  %bare = ptrtoaddr ptr %p to i32
  %pointer = inttoptr i32 %address to ptr
  %moved = addrspacecast ptr %pointer to ptr addrspace(2)
  %bits = bitcast i64 %signed to <2 x float>
  %frozen = freeze double %d1
  %less = icmp samesign ult i32 %i1, %i2
  %unordered = fcmp ult double %d1, %d2
  %result = select i1 %less, double %frozen, double %d2
  ret double %result
}

define <vscale x 2 x i32> @parts(<2 x i32> %v, <2 x ptr> %pointers, i32 %n) {
  %checked = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %n, i32 1)
  %sum = extractvalue { i32, i1 } %checked, 0
  %nested = insertvalue [2 x { i32, i1 }] poison, i32 %sum, 1, 0
  %lane = extractelement <2 x i32> %v, i64 1
  %set = insertelement <2 x i32> splat (i32 7), i32 %lane, i32 %n
  %mixed = shufflevector <2 x i32> %v, <2 x i32> %set, <3 x i32> <i32 3, i32 poison, i32 0>
  %each = getelementptr nuw %outer, <2 x ptr> %pointers, <2 x i32> %v, i32 2
  %mask = icmp eq <2 x ptr> %each, zeroinitializer
  %register = call i32 @llvm.read_register.i32(metadata !3)
  ret <vscale x 2 x i32> splat (i32 1)
}

define void @memory(ptr %p, i32 %n, ...) {
  %fixed = alloca i32
  %dynamic = alloca i16, i32 %n, align 64
  %a = load volatile i64, ptr %p
  store i64 %a, ptr %fixed, align 1, !nontemporal !{i32 1}
  %b = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %b, ptr %p seq_cst, align 4
  fence acq_rel
  %c = cmpxchg weak volatile ptr %p, i32 %b, i32 0 acq_rel monotonic, align 4
  %d = atomicrmw umax ptr %p, i32 %b release
  %e = va_arg ptr %p, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 8) ]
  notail call fastcc void @passing(ptr sret(%outer) align 8 %fixed, ptr byval(%outer) %p, i8 signext 1) cold
  %f = tail call i32 (ptr, ...) @variadic(ptr @text, double %e) #0
  call void %p()
  unreachable
}

define i32 @control(i32 %n) personality ptr @personality {
entry:
  switch i32 %n, label %loop [
    i32 1, label %loop
    i32 -1, label %jump
  ], !prof !2
loop:                                             ; preds = %entry
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %"again" ]
  %next = invoke i32 @control(i32 %i)
          to label %again unwind label %pad
again:
  %done = icmp sgt i32 %next, 9
  br i1 %done, label %jump, label %loop
jump:
  indirectbr ptr blockaddress(@control, %"a b"), [label %"a b"]
"a b":
  %out = callbr i32 asm sideeffect "j ${1:l}", "=r,!i"()
          to label %last [label %last]
pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
dead:
  %self = add i32 %self, 1
  br label %dead
last:
  ret i32 %out
}

attributes #0 = { nounwind alignstack=16 memory(read, argmem: none) "frame-pointer"="all" "bare" }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"target-abi", !"ilp32"}
!2 = !{!"branch_weights", i32 1, i32 -1, i32 3}
!3 = !{!"sp"}

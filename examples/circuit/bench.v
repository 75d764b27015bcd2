// The board of board.td. It runs +image=FILE for at most +limit=COUNT instructions, and writes
// Spike's commit log to +trace=FILE.
module bench;
  localparam CONSOLE = 16'hff00, EXIT = 16'hff02;

  reg clock = 0, reset = 1;
  reg [15:0] rom[0:8191], ram[0:2047];
  wire [15:0] address, write_data;
  wire [1:0] write_lanes;
  wire is_stuck;
  wire in_ram = address[15:12] == 8;
  wire [15:0] read_data = in_ram ? ram[address[11:1]] : rom[address[13:1]];

  tiny16 cpu (clock, reset, address, read_data, write_data, write_lanes, is_stuck);

  string image, trace_name;
  integer trace, limit, n;

  initial begin
    if (!$value$plusargs("image=%s", image)) image = "image.hex";
    if (!$value$plusargs("trace=%s", trace_name)) trace_name = "circuit.log";
    if (!$value$plusargs("limit=%d", limit)) limit = 1_000_000;
    for (n = 0; n < 2048; n = n + 1) ram[n] = 0;
    $readmemh(image, rom);
    trace = $fopen(trace_name, "w");
    forever #1 clock = !clock;
  end

  task log;
    begin
      $fwrite(trace, "core   0: 3 0x%h ", cpu.pc);
      if (cpu.is_long) $fwrite(trace, "(0x%h)", {cpu.constant, cpu.word});
      else $fwrite(trace, "(0x%h)", cpu.word);
      if (cpu.sets_flags) $fwrite(trace, " flags 0x%h", {13'd0, cpu.new_flags});
      if (cpu.sets_register && cpu.destination == 7) $fwrite(trace, " sp  0x%h", cpu.result);
      else if (cpu.sets_register) $fwrite(trace, " r%0d  0x%h", cpu.destination, cpu.result);
      if (cpu.loads || cpu.stores) $fwrite(trace, " mem 0x%h", address);
      if (cpu.stores && cpu.is_byte) $fwrite(trace, " 0x%h", write_data[7:0]);
      else if (cpu.stores) $fwrite(trace, " 0x%h", write_data);
      $fwrite(trace, "\n");
    end
  endtask

  always @(posedge clock) begin
    reset <= 0;
    if (is_stuck) $fatal(1, "no instruction at 0x%h", cpu.pc);
    if (limit == 0) begin
      $display("the program did not end");
      $finish(0);
    end else if (cpu.executes) begin
      log;
      limit <= limit - 1;
    end
    if (in_ram && write_lanes[0]) ram[address[11:1]][7:0] <= write_data[7:0];
    if (in_ram && write_lanes[1]) ram[address[11:1]][15:8] <= write_data[15:8];
    if (write_lanes && address == CONSOLE) $write("%c", write_data[7:0]);
    if (write_lanes && address == EXIT) begin
      $display("exit status %0d", write_data[7:0]);
      $finish(0);
    end
  end
endmodule

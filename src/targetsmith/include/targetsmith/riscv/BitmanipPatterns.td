// The patterns of Zba, Zbb, Zbs and Zicond.
